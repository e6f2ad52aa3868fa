import { unique } from "../model/collections.js";
import type { Mutant } from "../model/mutant.js";
import { isIndependent } from "../model/suite.js";
import { inNewProcess } from "./attempts.js";
import { divided, jointGroups } from "./joint-groups.js";
import { filesOf, type Parts, reachOf } from "./parts.js";
import type { WholeRuns } from "./whole-runs.js";

const STAGE = "Running the whole suite on the survivors";

interface JointRun {
  group: Mutant[];
  /** No test can notice these mutants, except by reading them. */
  isForReaders?: boolean;
  isPlain?: boolean;
}

function firstRuns({ coverage, sources, verdicts }: Parts): JointRun[] {
  const candidates = [...verdicts.candidates.keys()];
  const needsAll = (mutant: Mutant) => {
    const { method, isContained } = verdicts.candidates.get(mutant) ?? {};
    return !(method === "no test" || isContained) || coverage.use(mutant.file).isReadOutsideTests;
  };
  const groupsOf = (mutants: Mutant[]) => jointGroups(mutants, (path) => sources.get(path));
  return [
    // One is plain pytest's own, as a check of the forks that shares nothing with them.
    ...groupsOf(candidates.filter(needsAll)).map((group, index) => ({
      group,
      isPlain: index === 0,
    })),
    ...groupsOf(candidates.filter((each) => !needsAll(each))).map((group) => ({
      group,
      isForReaders: true,
    })),
  ];
}

/**
 * Runs the whole suite with many candidates at once, to see what their own tests could not: state
 * in a library or in C, a hook as the run ends, a linter. A group that fails is divided.
 */
export async function confirmCandidates(parts: Parts, wholeRuns: WholeRuns): Promise<void> {
  const { pool, baseline, controls, coverage, verdicts } = parts;
  const total = verdicts.candidates.size;
  const files = unique([...verdicts.candidates.keys()].map(({ file }) => file));
  const readers = unique(files.flatMap((path) => coverage.readersOf(path).map(({ id }) => id)));
  // A reader may need what an earlier test leaves. Without that, every group would fail.
  const dependent = baseline.suite.tests.filter((test) => !isIndependent(test)).map(({ id }) => id);
  let readersPassAlone: boolean | undefined;
  const queue = firstRuns(parts);
  await pool.drain(queue, async (worker, { group, isPlain, isForReaders }) => {
    const tests = readersPassAlone === false ? unique([...readers, ...dependent]) : readers;
    const only = isForReaders ? tests : undefined;
    pool.context.onProgress?.({ stage: STAGE, done: total - verdicts.candidates.size, total });
    const attempt = isPlain
      ? inNewProcess(filesOf(parts, ...group))
      : await wholeRuns.attempt(worker, files, group, { only });
    const [first] = group;
    const { failed } = await attempt.run(worker);
    if (failed !== undefined && only === readers) {
      readersPassAlone ??= (await attempt.control(worker, undefined)).failed === undefined;
      if (!readersPassAlone) return void queue.push({ group, isForReaders });
    }
    const isSuspect = (mutant: Mutant) =>
      reachOf(parts, mutant).covering.some(({ id }) => id === failed);
    if (failed === undefined) {
      controls.hasUncheckedKills &&= only !== undefined;
      for (const mutant of group) verdicts.confirmCandidate(mutant);
    } else if (group.length > 1)
      queue.push(...divided(group, isSuspect).map((part) => ({ group: part, isForReaders })));
    else if (first) await wholeRuns.run(worker, first, files);
  });
}
