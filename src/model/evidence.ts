import { z } from "zod";

export const methodSchema = z
  .enum(["whole suite", "selected tests", "no test"])
  .describe("Which tests ran with this mutant alone.");
export type Method = z.infer<typeof methodSchema>;

export const endingSchema = z
  .enum(["assertion", "exception", "collection", "timeout", "crash", "session"])
  .describe("What failed the run. `session` is a hook or a check as pytest ends.");
export type Ending = z.infer<typeof endingSchema>;

/** Stands in a trace for every function of a file. */
export const ANY_FUNCTION = "*";

/** All that a mutant's own run used. */
export const traceSchema = z.object({
  /** By file, the functions that it called. The empty name stands for all other code. */
  called: z.record(z.string(), z.array(z.string())),
  /** The files that it read, and the folders that it listed. */
  read: z.array(z.string()),
  variables: z.array(z.string()),
});
export type Trace = z.infer<typeof traceSchema>;

/** What is known of a mutant that has passed the tests that reach it. */
export const candidateSchema = z.object({
  method: methodSchema,
  traceId: z.string().optional(),
  note: z.string().optional(),
  /** It left the usual state and used no other, so only a test that reads its text can notice it. */
  isContained: z.boolean().optional(),
});
export type Candidate = z.infer<typeof candidateSchema>;
