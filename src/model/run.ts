import { z } from "zod";
import { runnerSchema } from "./mutant.js";
import { sampleSchema } from "./sample.js";
import { countsSchema } from "./score.js";
import { suiteSchema } from "./suite.js";
import { changeSchema } from "./unchecked.js";

export const MAX_SHARDS = 1024;

const lineRangeSchema = z.tuple([z.number(), z.number()]);
/** A first and a last line. */
export type LineRange = z.infer<typeof lineRangeSchema>;

/** What `--since` came to when the run began. */
export const sinceSchema = z.object({
  ref: z.string(),
  /** The merge base. */
  commit: z.string(),
  /** The changed lines of each source file, and those next to a deletion. */
  lines: z.record(z.string(), z.array(lineRangeSchema)),
  /** Mutants whose killing test has changed or gone. */
  rechecked: z.array(z.object({ file: z.string(), fingerprint: z.string(), test: z.string() })),
  /** All that changed, with or without mutants. Absent in runs that 0.1.0 stored. */
  changes: z.array(changeSchema).optional(),
  /** No file differs from the merge base. */
  isEmpty: z.boolean().optional(),
  /** The files that the rest was worked out from. */
  snapshot: z.record(z.string(), z.string()),
});
export type Since = z.infer<typeof sinceSchema>;

export const shardSchema = z.object({
  index: z.int().min(1),
  count: z.int().min(1).max(MAX_SHARDS),
});
export type Shard = z.infer<typeof shardSchema>;

/** The part of a project that a run sets out to judge. */
export const scopeSchema = z.object({
  /** Paths, modules, functions and mutant patterns. None means everything. */
  targets: z.array(z.string()),
  since: sinceSchema.optional(),
  shard: shardSchema.optional(),
  sample: sampleSchema.optional(),
  /** Absent for mutmut's alone. */
  operators: z.array(z.string()).readonly().optional(),
});
export type Scope = z.infer<typeof scopeSchema>;

export const notMutatedSchema = z.object({
  file: z.string(),
  line: z.number().optional(),
  reason: z.string(),
});
export type NotMutated = z.infer<typeof notMutatedSchema>;

/** The last run: what it was asked, which later commands repeat, and how far it got. */
export const runRecordSchema = z.object({
  startedAt: z.string(),
  scope: scopeSchema,
  runner: runnerSchema,
  mutmutVersion: z.string(),
  /** The interpreter, if the user chose it. */
  python: z.string().optional(),
  /** pytest arguments given with the command. */
  pytestArgs: z.array(z.string()),
  skipFailing: z.boolean(),
  /** `--disposable`. */
  disposable: z.array(z.string()).optional(),
  /** `--max-time`. */
  maxSeconds: z.number().optional(),
  notMutated: z.array(notMutatedSchema),
  /** Identifies the state of a user's own `mutmut run`, when the results were read from that. */
  importedFrom: z.string().optional(),
  /** The project's files as the run saw them. */
  snapshot: z.record(z.string(), z.string()),
});
export type RunRecord = z.infer<typeof runRecordSchema>;

export const baselineSchema = z.object({
  suite: suiteSchema,
  /** A digest of all that decides verdicts besides the project's files. */
  setup: z.string(),
});
export type Baseline = z.infer<typeof baselineSchema>;

export const historyEntrySchema = z.object({
  finishedAt: z.string(),
  runner: runnerSchema,
  scope: z.string(),
  counts: countsSchema,
});
export type HistoryEntry = z.infer<typeof historyEntrySchema>;
