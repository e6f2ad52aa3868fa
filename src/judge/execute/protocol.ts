// What is said to the Python in `python/mutsieve/runner/`, and what it answers.

import { z } from "zod";
import { endingSchema } from "../../model/evidence.js";
import type { TestCommand } from "../../project/test-command.js";
import { guardEventSchema } from "../../workspace/working-copy.js";

/** Seconds are of CPU time. */
export interface Limits {
  collectSeconds: number;
  testSeconds: number;
  slowTests: Record<string, number>;
  memoryBytes: number;
}

/** What every run of a pool is given. */
export interface Conditions extends Omit<TestCommand, "reason"> {
  /** All of pytest's arguments, or those to add to any other command. */
  arguments: string[];
  /** For the unittest driver: modules whose `for_unittest()` watches each test. */
  plugins?: string[];
  /** Tests to skip, and files that cannot be collected. */
  skip: string[];
  limits?: Limits;
  /** The ids of the baseline's tests. A position is an index in it. */
  order?: string[];
  /** The tests that a trial may call directly, without the reporting of the test runner. */
  direct?: string[];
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

/** Where a stream stops next: at the first of these that it comes to. */
export interface Goal {
  /** Just before one of these sources is opened. */
  files?: readonly string[];
  collection?: boolean;
  /** In the test at this position, once so many of its shared fixtures are set up. */
  test: number;
  setUps?: number;
}

/** One run of tests, in a fork or a new process. It ends at the first failure, unless observed. */
export interface Trial extends Selection {
  /** Without these, a fork must be made before the patched files are opened. */
  swaps?: Swap[];
  /** For a fork in a test: the positions of that test and of the later ones to run. */
  tests?: number[];
  /** The position of the last test. With none, the suite runs to its own end. */
  until?: number;
  isDirect?: boolean;
  /** The fork shares servers, connections or outside files with the stream. */
  sharesResources?: boolean;
  /** Report every test. */
  observe?: boolean;
  /** Report what each test uses, with every line of these files. */
  trace?: readonly string[];
  /** Format tracebacks. */
  explain?: boolean;
}

/** In a traced run: by kind of use, then by file, the lines. */
const usedSchema = z.object({
  uses: z.record(z.string(), z.record(z.string(), z.array(z.number()))).default({}),
  opaque: z.boolean().default(false),
  untraced: z.boolean().default(false),
});
export type Used = z.infer<typeof usedSchema>;

/** By name, the file of each loaded module. */
const modulesSchema = z.record(z.string(), z.string()).default({});

export const replySchema = z.discriminatedUnion("type", [
  z.object({
    type: z.literal("stopped"),
    /** Negative before the first test. */
    test: z.number(),
    setUps: z.number(),
    file: z.string().nullable(),
    hasOpenedSource: z.boolean(),
    hasThreads: z.boolean(),
    /** Whether a connection is open, or a child process is running. */
    hasResources: z.boolean(),
    events: z.array(guardEventSchema),
  }),
  /** A stream that was started early has collected the tests, and waits for their order. */
  z.object({ type: z.literal("ready") }),
  /** The stream has collected other tests than the baseline did. */
  z.object({ type: z.literal("mismatch") }),
  z.object({
    type: z.literal("failure"),
    test: z.string(),
    ending: endingSchema,
    /** The type of the exception, if that is known. */
    error: z.string(),
  }),
  z.object({
    type: z.literal("result"),
    /** For a fork that ended before the suite did: the position of its last test. */
    reached: z.number().optional(),
    /** Why a fork made here cannot judge this mutant. */
    refused: z.string().optional(),
  }),
  z.object({ type: z.literal("ended"), code: z.number(), events: z.array(guardEventSchema) }),
  usedSchema.extend({
    type: z.literal("collected"),
    count: z.number(),
    seconds: z.number(),
    opened: z.array(z.string()).default([]),
    modules: modulesSchema,
    /** It has used a port, a server or a file outside the copy. */
    reachesOut: z.boolean().default(false),
  }),
  z.object({ type: z.literal("uncollectable"), id: z.string(), message: z.string() }),
  usedSchema.extend({
    type: z.literal("test"),
    id: z.string(),
    path: z.string(),
    outcome: z.enum(["passed", "failed", "skipped"]),
    message: z.string(),
    /** How it failed, if it did. */
    ending: endingSchema.nullable(),
    seconds: z.number(),
    setUps: z.number(),
    holds: z.array(z.number()).default([]),
    directSeconds: z.number().nullish(),
  }),
  usedSchema.extend({
    type: z.literal("finished"),
    modules: modulesSchema,
    peakBytes: z.number(),
    /** The share of the run's time in which it needed a core. */
    busyShare: z.number(),
  }),
]);
export type Reply = z.infer<typeof replySchema>;
export type ReplyOf<T extends Reply["type"]> = Extract<Reply, { type: T }>;
