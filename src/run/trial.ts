// Judges changes that are no part of the stored results, and leaves those results alone.
import type { Baseline } from "../judge/baseline/baseline.js";
import { observe } from "../judge/baseline/observation.js";
import { Judge } from "../judge/execute/judge.js";
import { type Pool, withPool } from "../judge/execute/pool.js";
import type { Worker } from "../judge/execute/worker.js";
import { unique } from "../model/collections.js";
import type { Mutant, Verdict } from "../model/mutant.js";
import type { SourceFile } from "../model/outline.js";
import { type FileChange, onlyPatch } from "../mutants/custom/changes.js";
import { customMutants } from "../mutants/custom/saved.js";
import { withScratchStore } from "../store/store.js";
import type { Session } from "../workspace/session.js";
import type { Request } from "./request.js";
import { prepareBaseline } from "./stages.js";

export interface TrialOptions {
  jobs?: number;
  skipFailing?: boolean;
  pytestArgs?: string[];
}

/** A pool whose baseline has run. */
export interface Trial {
  pool: Pool;
  baseline: Baseline;
  runner: "fast" | "fresh";
}

/** An option that is not given is the last run's, or the setting's. `during` overlaps the baseline. */
export function withTrial<T>(
  session: Session,
  { jobs, ...given }: TrialOptions,
  work: (trial: Trial) => Promise<T>,
  during: () => Promise<void> = async () => {},
): Promise<T> {
  const { settings } = session.project;
  const last = session.store.run.read();
  const runner = settings.runner === "fresh" ? "fresh" : "fast";
  const request: Request = {
    ...{ startedAt: new Date().toISOString(), scope: { targets: [] }, runner, mutmutVersion: "" },
    pytestArgs: given.pytestArgs?.length ? given.pytestArgs : (last?.pytestArgs ?? []),
    skipFailing: given.skipFailing ?? (last?.skipFailing || settings.skip_failing) ?? false,
  };
  const options = { jobs, mayFork: runner === "fast", pytestArgs: request.pytestArgs };
  return withPool(session, options, async (pool) => {
    const { sources: files } = session.project.layout;
    const { baseline } = await prepareBaseline(session, pool, request, {
      files,
      during: during(),
      mayReuse: false,
    });
    return work({ pool, runner, baseline });
  });
}

/** The tests that have decided nothing. */
export function leftOutTests({ pool, baseline }: Trial) {
  const { failing } = baseline.suite;
  const flakyTests = [...pool.skip].filter((test) => !failing.includes(test));
  return { flakyTests, failingTests: failing };
}

/** The verdicts of mutants of these sources, by fingerprint. */
export function judgeApart(
  { pool, baseline, runner }: Trial,
  sources: readonly SourceFile[],
  mutants: readonly Mutant[],
): Promise<Map<string, Verdict | undefined>> {
  return withScratchStore(async (store) => {
    for (const source of sources) {
      store.sources.write(source, null);
      store.mutants.replaceFile(
        source.path,
        mutants.filter(({ file }) => file === source.path),
      );
    }
    if (mutants.length > 0) await new Judge(pool, store, baseline, runner).judge(mutants);
    return new Map(store.mutants.all().map(({ fingerprint, verdict }) => [fingerprint, verdict]));
  });
}

const filesOf = (changes: FileChange[]) => new Map(changes.map(({ path, bytes }) => [path, bytes]));

/** A verdict for each. One that is more than a patch to one source goes to plain pytest. */
export async function judgeChanges(
  trial: Trial,
  all: FileChange[][],
): Promise<(Verdict | undefined)[]> {
  const { pool, baseline, runner } = trial;
  const patches = all.map(onlyPatch);
  const mutants = customMutants(patches.flatMap((each) => each ?? []));
  const sources = unique(patches.flatMap((each) => each?.source ?? []));
  const judged = await judgeApart(trial, sources, [...mutants.values()]);
  const verdicts: (Verdict | undefined)[] = [];
  await withScratchStore(async (store) => {
    const judge = new Judge(pool, store, baseline, runner);
    for (const [index, changes] of all.entries()) {
      const patch = patches[index];
      const mutant = patch && mutants.get(patch);
      verdicts.push(
        mutant ? judged.get(mutant.fingerprint) : await judge.judgeFiles(filesOf(changes)),
      );
    }
  });
  return verdicts;
}

/** Runs these tests with the changes, in a new process, and gives what pytest says of each failure. */
export async function failuresWith(worker: Worker, changes: FileChange[], tests: string[]) {
  const { observation } = await observe(worker, { only: tests }, { files: filesOf(changes) });
  return observation.failures.map(({ test, message }) => ({
    test,
    message: message.replaceAll(`${worker.copy.root}/`, ""),
  }));
}
