import { resolve } from "node:path";
import { z } from "zod";
import { relevantChanges } from "../judge/plan/changes.js";
import { unique } from "../model/collections.js";
import { MutsieveError } from "../model/errors.js";
import { operation, projectInput } from "../model/operation.js";
import { MAX_SHARDS } from "../model/run.js";
import { listed } from "../model/wording.js";
import { type ProjectFiles, readProjectFiles } from "../project/project.js";
import { findRoot } from "../project/root.js";
import { checkShards, readShard, type ShardFile } from "../report/shards.js";
import { readResults } from "../results/results.js";
import { concludeRun, summarySchema } from "../results/summary.js";
import { typeChecksIn } from "../results/type-errors.js";
import { recordIdleRun } from "../run/request.js";
import { withLock } from "../store/lock.js";
import { type Store, withStore } from "../store/store.js";

export const mergeInput = projectInput.extend({
  files: z.array(z.string().min(1)).min(1).max(MAX_SHARDS).describe("The shards' JSON reports."),
});
export type MergeInput = z.input<typeof mergeInput>;

export const mergeResult = summarySchema.extend({ shards: z.number() });
export type MergeResult = z.infer<typeof mergeResult>;

function checkCode(project: ProjectFiles, { path, run, baseline }: ShardFile): void {
  const changed = relevantChanges(run.snapshot, project, baseline?.suite.touched ?? []);
  if (changed.length === 0) return;
  throw new MutsieveError(
    `${path} comes from different code: ${listed(changed)} ${changed.length === 1 ? "differs" : "differ"} from the project's.`,
    "Check out and set up the project as the shards did. List files that a job makes, and the tests do not need, in do_not_copy under [tool.mutsieve].",
  );
}

function loadSources(store: Store, { files }: ShardFile): void {
  const stored = store.sources.versions();
  for (const { mutants, generator, ...file } of files) {
    const isKept = generator === null && stored.get(file.path)?.digest === file.digest;
    stored.delete(file.path);
    if (isKept) continue;
    store.sources.write(file, generator);
    store.mutants.replaceFile(file.path, mutants);
  }
  for (const path of stored.keys()) {
    store.sources.remove(path);
    store.mutants.replaceFile(path, []);
  }
  store.mutants.dropOrphanedVerdicts();
  store.forgetEvidence();
  typeChecksIn(store).remove();
  store.uses.replaceAll(new Map(files.map(({ path, use }) => [path, use])));
}

function load(project: ProjectFiles, store: Store, first: ShardFile, shards: ShardFile[]): void {
  const { snapshot } = project;
  const { since, targets, operators } = first.run.scope;
  const scope = { targets, operators, since: since && { ...since, snapshot } };
  const run = { ...first.run, scope, snapshot, python: store.run.read()?.python };
  if (!first.baseline) {
    recordIdleRun({ project, store }, run);
    return;
  }
  loadSources(store, first);
  // Nothing says whether the verdicts that the project had outside the scope still hold.
  store.mutants.markStale(store.mutants.all());
  const flaky = unique(shards.flatMap(({ baseline }) => baseline?.suite.flaky ?? []));
  for (const [fingerprint, verdict] of shards.flatMap(({ verdicts }) => Object.entries(verdicts)))
    store.mutants.record(fingerprint, {
      ...verdict,
      stale: flaky.includes(verdict.killedBy ?? ""),
    });
  const planned = new Set(first.planned);
  store.mutants.setScope(store.mutants.all().filter(({ fingerprint }) => planned.has(fingerprint)));
  store.baseline.write({ ...first.baseline, suite: { ...first.baseline.suite, flaky } });
  store.run.write(run);
}

/** Loads the shards' reports into the project as one run. It needs no Python. */
export const merge = operation(mergeInput, async (input, context): Promise<MergeResult> => {
  const project = readProjectFiles(findRoot(input.project));
  const shards = input.files.map((file) => readShard(resolve(file)));
  const [first] = shards.sort((a, b) => a.index - b.index);
  if (!first) throw new Error("merge was given no files");
  for (const shard of shards) checkCode(project, shard);
  checkShards(first, shards);
  return withLock(project.root, context, () =>
    withStore(project.root, (store) => {
      store.transaction(() => load(project, store, first, shards));
      return { ...concludeRun(readResults({ project, store })), shards: shards.length };
    }),
  );
});
