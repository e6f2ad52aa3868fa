import { z } from "zod";

export const methodSchema = z
  .enum(["whole suite", "selected tests", "no test"])
  .describe("Which tests ran with this mutant.");
export type Method = z.infer<typeof methodSchema>;

export const endingSchema = z
  .enum(["assertion", "exception", "collection", "timeout", "crash", "session"])
  .describe("What failed the run. `session` is a hook or a check as the suite ends.");
export type Ending = z.infer<typeof endingSchema>;

/** What is known of a mutant that has passed its covering tests. */
export const candidateSchema = z.object({
  log: z.array(z.string()),
  note: z.string().optional(),
  /** For an earlier survivor: the positions of the only other tests that it has to meet. */
  tests: z.array(z.number()).optional(),
});
export type Candidate = z.infer<typeof candidateSchema>;
