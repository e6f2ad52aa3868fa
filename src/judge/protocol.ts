// What is said to the Python in `python/mutsieve/runner/`, and what it answers.
import { z } from "zod";
import { endingSchema } from "../model/evidence.js";
import { guardEventSchema } from "../workspace/working-copy.js";

/** Seconds are of CPU time. */
export interface Limits {
  collectSeconds: number;
  testSeconds: number;
  slowTests: Record<string, number>;
  memoryBytes: number;
}

/** What every run of a pool is given. */
export interface Conditions {
  arguments: string[];
  /** Tests to skip, and files that cannot be collected. */
  skip: string[];
  limits?: Limits;
  /** The ids of the baseline's tests. A position is an index in it. */
  order?: string[];
  /** The positions of the tests that a stream leaves out, since they leave nothing behind. */
  independent?: number[];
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

export interface Selection {
  /** Only these files, test functions and tests. */
  only?: string[];
  /** The other test files are imported all the same. */
  importsAll?: boolean;
  reverse?: boolean;
}

/** Which tests a baseline may leave out, since the last one still speaks for them. */
export interface Update {
  /** For each test that no edit affects, whether it is independent. */
  unaffected: Record<string, boolean>;
  /** What the other tests left behind last time. */
  stateChanges: Record<string, string>;
  /** Whether the digests covered all that those could leave. */
  wereContained: boolean;
}

/** Where a stream stops next: at the first of these that it comes to. */
export interface Goal {
  /** Just before one of these sources is opened. */
  files?: readonly string[];
  collection?: boolean;
  /** Just before the test at this position. */
  test: number;
}

/** Mutants that share a fork. Each meets its tests in their order, up to the first that fails. */
export interface Batch {
  mutants: {
    swap: Swap | undefined;
    tests: number[];
    /** Something reads its function's code, so nothing may be added to that. */
    isInspected: boolean;
  }[];
  /** By position, the time that each of those tests took in the baseline. */
  seconds: Record<number, number>;
}

/** A fork of a stream. It ends at the first failure, unless it is observed. */
export interface Trial extends Selection {
  swap?: Swap;
  batch?: Batch;
  /** The position of the last test to run. With none, pytest runs to its own end. */
  until?: number;
  /** The fork shares servers, connections or outside files with the stream. */
  sharesResources?: boolean;
  /** Run a failed test again in the same fork, after the tests at `replay`. */
  repeat?: boolean;
  replay?: number[];
  /** Quick independent tests may run without pytest's reporting. */
  mayUseShortcut?: boolean;
  /** Report what the run calls and reads. */
  trace?: boolean;
  /** Report the digest of each global, once the tests are collected. */
  values?: boolean;
  /** Report every test. */
  observe?: boolean;
  /** Format tracebacks. */
  explain?: boolean;
}

/** By file, a digest for each global. */
const valuesSchema = z.record(z.string(), z.record(z.string(), z.string()));
const linesByFile = z.record(z.string(), z.array(z.number()));

/** Null if the run may have used more than was seen. A negative line stands for any. */
const traceSchema = z
  .object({ called: linesByFile, read: z.array(z.string()), variables: z.array(z.string()) })
  .nullish();

/** In a traced run: by kind of use, then by file, the lines. */
const usedSchema = z.object({
  uses: z.record(z.string(), linesByFile).default({}),
  opaque: z.boolean().default(false),
  untraced: z.boolean().default(false),
});
export type Used = z.infer<typeof usedSchema>;

export const replySchema = z.discriminatedUnion("type", [
  z.object({
    type: z.literal("stopped"),
    test: z.number().nullable(),
    file: z.string().nullable(),
    /** Until the first test has run: the sources that have been opened. */
    opened: z.array(z.string()),
    hasThreads: z.boolean(),
    /** Whether a connection is open, or a child process is running. */
    hasResources: z.boolean(),
    events: z.array(guardEventSchema),
  }),
  /** A stream that was started with no goal has collected the tests, and waits for one. */
  z.object({ type: z.literal("ready") }),
  /** The stream has collected other tests than the baseline did. */
  z.object({ type: z.literal("mismatch") }),
  z.object({ type: z.literal("failure"), test: z.string(), ending: endingSchema }),
  z.object({
    type: z.literal("result"),
    /** For a trial that passed up to `until`: the last position, and a digest of the state. */
    reached: z.number().optional(),
    state: z.string().optional(),
    values: valuesSchema.optional(),
    /** Whether the failed test failed again. */
    repeats: z.boolean().optional(),
    /** Why a fork made here cannot judge this mutant. */
    refused: z.string().optional(),
    /** It has ended because only pytest itself can tell how a test went. */
    isUnclear: z.boolean().optional(),
    /** For a mutant that passed: it used no state that the digest misses. */
    isContained: z.boolean().optional(),
    trace: traceSchema,
  }),
  /** For each mutant of a batch in turn, until the fork has a doubt and ends. */
  z.object({
    type: z.literal("judged"),
    /** It cannot be put into a fork without its file. */
    isRefused: z.boolean().default(false),
    failed: z.string().optional(),
    ending: endingSchema.optional(),
    trace: traceSchema,
  }),
  z.object({
    type: z.literal("ended"),
    code: z.number(),
    events: z.array(guardEventSchema),
    /** A digest of the files that the trial left changed. It is empty if there were none. */
    files: z.string(),
  }),
  usedSchema.extend({
    type: z.literal("collected"),
    count: z.number(),
    seconds: z.number(),
    values: valuesSchema.default({}),
    opened: z.array(z.string()).default([]),
    /** The top-level modules that are loaded. */
    packages: z.array(z.string()).default([]),
    /** It has used a port, a server or a file outside the copy. */
    reachesOut: z.boolean().default(false),
  }),
  z.object({ type: z.literal("leftOut"), id: z.string() }),
  z.object({ type: z.literal("uncollectable"), id: z.string(), message: z.string() }),
  usedSchema.extend({
    type: z.literal("test"),
    id: z.string(),
    path: z.string(),
    outcome: z.enum(["passed", "failed", "skipped"]),
    message: z.string(),
    /** How it failed, if it did. */
    ending: endingSchema.nullish(),
    seconds: z.number(),
    /** Covers the tests since the last one that had it. Empty if nothing has changed. */
    stateChange: z.string().optional(),
    isContained: z.boolean().optional(),
  }),
  usedSchema.extend({
    type: z.literal("finished"),
    modules: z.record(z.string(), z.string()),
    peakBytes: z.number(),
  }),
]);
export type Reply = z.infer<typeof replySchema>;
export type ReplyOf<T extends Reply["type"]> = Extract<Reply, { type: T }>;
