import { z } from "zod";

/** Where a trial starts: in a new process, or in a fork made before the import or after collection. */
export type Level = "process" | "import" | "collected";

/** Seconds are of processor time. */
export interface Limits {
  collectSeconds: number;
  testSeconds: number;
  slowTests: Record<string, number>;
  memoryBytes: number;
}

/** A function to replace in a fork: its source from the first decorator on, before and after. */
export interface Swap {
  path: string;
  name: string;
  className: string | null;
  line: number;
  original: string;
  mutated: string;
  inSignature: boolean;
}

/** One run of some tests. It stops at the first failure unless it is observed. */
export interface Trial {
  /** In this order. The default is all, in pytest's order. */
  tests?: string[];
  /** Collect only these files and test functions. */
  onlyCollect?: string[];
  /** Run these after the others. */
  last?: string[];
  /** Tests not to run, and files not to collect. */
  skip?: string[];
  reverse?: boolean;
  /** Report every test. */
  observe?: boolean;
  /** With `observe`, report what each test uses. */
  trace?: boolean;
  /** Format tracebacks. */
  explain?: boolean;
  /** Report a digest of the state that the tests leave. */
  compareState?: boolean;
  /** Tests that are too slow, and too well proven, to be rechecked when they fail. */
  trusted?: string[];
  /** Lets a fork made after collection stay for another trial, if the project's state is as it was. */
  stay?: boolean;
  /** Runs in the fork that is staying. Otherwise that one is dismissed. */
  reuse?: boolean;
  swap?: Swap;
  limits?: Limits;
}

const usedSchema = z.object({
  /** By kind of use, then by file: the lines. */
  uses: z.record(z.string(), z.record(z.string(), z.array(z.number()))),
  opaque: z.boolean(),
});
export type Used = z.infer<typeof usedSchema>;

export const replySchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("ready"), state: z.string().optional() }),
  z.object({ type: z.literal("unforkable"), reason: z.string() }),
  z.object({ type: z.literal("ended"), code: z.number() }),
  z.object({
    type: z.literal("result"),
    failed: z.string().nullable(),
    /** How the failed test did when run again in the same process, without the mutant and with it. */
    recheck: z.enum(["confirmed", "fails-without", "passes-with"]).optional(),
    /** Why this mutant cannot be swapped in. */
    refused: z.string().optional(),
    /** Why a pass in a fork may not be a pass in a process that exits. */
    doubt: z.string().nullish(),
    /** The fork waits for another trial. */
    stays: z.boolean().optional(),
    state: z.string().optional(),
  }),
  usedSchema.extend({
    type: z.literal("collected"),
    count: z.number(),
    root: z.string(),
    seconds: z.number(),
  }),
  z.object({ type: z.literal("uncollectable"), id: z.string(), message: z.string() }),
  usedSchema.extend({
    type: z.literal("test"),
    id: z.string(),
    path: z.string(),
    outcome: z.enum(["passed", "failed", "skipped"]),
    message: z.string(),
    seconds: z.number(),
  }),
  usedSchema.extend({
    type: z.literal("finished"),
    modules: z.record(z.string(), z.string()),
    peakBytes: z.number(),
  }),
]);
export type Reply = z.infer<typeof replySchema>;
export type ReplyOf<T extends Reply["type"]> = Extract<Reply, { type: T }>;
