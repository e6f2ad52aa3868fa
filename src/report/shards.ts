import { z } from "zod";
import { compareText } from "../model/collections.js";
import { digest } from "../model/digest.js";
import { MutsieveError } from "../model/errors.js";
import { endingSchema, methodSchema } from "../model/evidence.js";
import { runnerSchema, verdictStatusSchema } from "../model/mutant.js";
import { outlineSchema } from "../model/outline.js";
import { baselineSchema, runRecordSchema, shardSchema } from "../model/run.js";
import { fileUseSchema, unusedFile } from "../model/suite.js";
import { listed } from "../model/wording.js";
import type { ProjectFiles } from "../project/project.js";
import { isInShard, selectorFor } from "../project/scope.js";
import { withTypeErrors } from "../results/type-errors.js";
import type { Store } from "../store/store.js";
import { readReport } from "./read.js";

const mutantSchema = z.object({
  id: z.string(),
  fingerprint: z.string(),
  file: z.string(),
  function: z.string(),
  start: z.int(),
  end: z.int(),
  replacement: z.string(),
  line: z.int(),
  endLine: z.int(),
});

const verdictSchema = z.object({
  status: verdictStatusSchema,
  runner: runnerSchema,
  killedBy: z.string().optional(),
  note: z.string().optional(),
  method: methodSchema.optional(),
  ending: endingSchema.optional(),
});

/** All that `merge` needs to rebuild the results without running anything. */
const shardDataSchema = shardSchema.extend({
  run: runRecordSchema.omit({ python: true }),
  /** This field and those below are absent when the run had nothing to judge. */
  baseline: baselineSchema.optional(),
  files: z.array(
    z.object({
      path: z.string(),
      digest: z.string(),
      text: z.string(),
      outline: outlineSchema,
      use: fileUseSchema,
      /** `null`, with no mutants, for a file outside the scope. */
      generator: z.string().nullable(),
      mutants: z.array(mutantSchema),
    }),
  ),
  /** The fingerprints of the scope that all the shards share. */
  planned: z.array(z.string()),
  verdicts: z.record(z.string(), verdictSchema),
});
export type ShardData = z.infer<typeof shardDataSchema>;
export type ShardFile = ShardData & { path: string };

/** What the report of a sharded run carries for `merge`. */
export function shardData(project: ProjectFiles, store: Store): ShardData | undefined {
  const run = store.run.read();
  if (!run?.scope.shard) return undefined;
  const selector = selectorFor(project, { ...run.scope, shard: undefined });
  const all = withTypeErrors(store.mutants.all(), store);
  const planned = selector.mutants(all);
  const versions = store.sources.versions();
  const isIdle = run.scope.since !== undefined && planned.length === 0;
  const sources = isIdle
    ? []
    : [...versions.keys()].flatMap((path) => store.sources.read(path) ?? []);
  const inScope = new Set(isIdle ? [] : selector.files(sources));
  return shardDataSchema.parse({
    ...run.scope.shard,
    run: { ...run, snapshot: run.scope.since?.snapshot ?? run.snapshot },
    baseline: isIdle ? undefined : store.baseline.read(),
    files: sources.map((file) => ({
      ...file,
      use: store.uses.read(file.path) ?? unusedFile(),
      generator: inScope.has(file) ? versions.get(file.path)?.generator : null,
      mutants: inScope.has(file) ? all.filter((mutant) => mutant.file === file.path) : [],
    })),
    planned: planned.map(({ fingerprint }) => fingerprint),
    verdicts: Object.fromEntries(
      all
        .filter(({ inScope: isOwn, verdict }) => isOwn && verdict && !verdict.stale)
        .map(({ fingerprint, verdict }) => [fingerprint, verdict]),
    ),
  });
}

const reportSchema = z.object({ mutsieve: z.object({ shard: shardDataSchema.optional() }) });

export function readShard(path: string): ShardFile {
  const { shard } = readReport(path, "shard", reportSchema).mutsieve;
  if (shard) return { ...shard, path };
  throw new MutsieveError(
    `${path} is not the report of a shard.`,
    "Give only the reports written after `mutsieve run --shard I/N`.",
  );
}

const SHARED: [what: string, of: (shard: ShardData) => unknown][] = [
  ["numbers of shards", ({ count }) => count],
  ["versions of mutmut", ({ run }) => run.mutmutVersion],
  ["operators", ({ run }) => run.scope.operators],
  ["options", ({ run }) => [run.runner, run.pytestArgs, run.skipFailing, run.scope.targets]],
  ["sets of mutants", ({ planned }) => planned],
];

/** Throws unless these are all the parts of one run, each once and each finished. */
export function checkShards(first: ShardFile, shards: readonly ShardFile[]): void {
  for (const [what, of] of SHARED) {
    const other = shards.find((shard) => digest(of(shard)) !== digest(of(first)));
    if (!other) continue;
    throw new MutsieveError(
      `${first.path} and ${other.path} come from runs with different ${what}.`,
      "Run every shard with the same command and environment. With --since, start each from the same .mutsieve/ and baseline.",
    );
  }
  const missing: string[] = [];
  for (let index = 1; index <= first.count; index++) {
    const paths = shards.filter((shard) => shard.index === index).map(({ path }) => path);
    if (paths.length === 0) missing.push(`${index}/${first.count}`);
    if (paths.length < 2) continue;
    throw new MutsieveError(
      `Shard ${index}/${first.count} is repeated: ${listed(paths.sort(compareText))}.`,
      "Give each shard's report once.",
    );
  }
  if (missing.length > 0) {
    throw new MutsieveError(
      `Shard ${listed(missing)} ${missing.length === 1 ? "is" : "are"} missing.`,
      `Give the reports of all ${first.count} shards.`,
    );
  }
  for (const { path, index, count, planned, verdicts } of shards) {
    const own = planned.filter((_, position) => isInShard({ index, count }, position));
    if (own.every((fingerprint) => Object.hasOwn(verdicts, fingerprint))) continue;
    throw new MutsieveError(
      `Shard ${index}/${count} in ${path} is incomplete.`,
      "Run that shard to its end, and write its report again.",
    );
  }
}
