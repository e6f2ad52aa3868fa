import { allFinished } from "../judge/pool.js";
import { unique } from "../model/collections.js";
import type { Context } from "../model/context.js";
import { MutsieveError, throwIfAborted } from "../model/errors.js";
import { globMatcher, pathMatcher } from "../model/glob.js";
import type { JudgedMutant, Mutant } from "../model/mutant.js";
import { type FunctionOutline, qualifiedName } from "../model/outline.js";
import type { Witness } from "../model/witness.js";
import { importName } from "../project/layout.js";
import { pytestArguments } from "../project/project.js";
import type { Results } from "../results/results.js";
import { isWorthATest } from "../results/survivor-choice.js";
import { ensureRanks, ruleRank } from "../results/survivor-list.js";
import { WitnessTable } from "../store/witness-table.js";
import { withHelper } from "../system/helper.js";
import type { Session } from "../workspace/session.js";
import { ensureTool } from "../workspace/tools.js";
import type { WorkingCopy } from "../workspace/working-copy.js";
import { moduleNames, record, testsToRecord } from "./recording.js";
import { searchOne, type Target } from "./search.js";

/** Starting a search process takes as long as this many searches, so fewer do not get their own. */
const MUTANTS_FOR_A_JOB = 4;

export interface SearchOptions {
  /** For the whole search. Mutants that it does not get to have no result. Default: no limit. */
  seconds?: number;
  jobs?: number;
}

type Note = (mutant: Mutant, witness: Witness) => void;

const skipped = (reason: string): Witness => ({
  outcome: "skipped",
  description: `Not searched: ${reason}.`,
});
const keyOf = (file: string, { firstLine }: FunctionOutline) => `${file}:${firstLine}`;

/** The functions that `witness_exclude` names. */
function excludedFunctions({ project, store, sources }: Results): Set<string> {
  const patterns = project.settings.witness_exclude ?? [];
  const isPath = pathMatcher(patterns);
  const isName = globMatcher(patterns.flatMap((pattern) => [pattern, `${pattern}.*`]));
  const files = patterns.length > 0 ? [...store.sources.versions().keys()] : [];
  return new Set(
    files.flatMap((file) =>
      sources
        .get(file)
        .outline.functions.filter(
          (each) =>
            isPath(file) || isName(`${importName(project.layout, file)}.${qualifiedName(each)}`),
        )
        .map((each) => keyOf(file, each)),
    ),
  );
}

/** The source files that have changed since their mutants were made. */
export function editedSources({ changedFiles, store }: Results): string[] {
  const stored = store.sources.versions();
  return changedFiles.filter((path) => stored.has(path));
}

function obstacle(session: Session, results: Results): string | undefined {
  const [edited] = editedSources(results);
  if (session.project.settings.witness_search === false) return "witness_search is off";
  if (!session.project.interpreter.canFork) return "this Python cannot fork";
  return edited && `${edited} has changed since the last run`;
}

async function hypothesisFolders({ project, context }: Session): Promise<string[]> {
  try {
    const { folder } = await ensureTool(project.interpreter, "hypothesis", context);
    return folder ? [folder] : [];
  } catch (error) {
    throwIfAborted(context.signal);
    if (!(error instanceof MutsieveError)) throw error;
    context.onNotice?.("Hypothesis could not be installed, so the search goes on without it.");
    return [];
  }
}

async function searchQueue(
  copy: WorkingCopy,
  start: unknown,
  queue: Target[],
  note: Note,
  context: Context,
): Promise<void> {
  copy.allowWrites([]);
  const options = {
    ...copy.processOptions(),
    signal: context.signal,
  };
  try {
    await withHelper("witness.search", options, async (helper) => {
      helper.send(start);
      for (let target = queue.shift(); target; target = queue.shift()) {
        const witness = await searchOne(helper, target, copy.root);
        note(target.mutant, witness ?? skipped("importing the project ended its process"));
      }
    });
  } finally {
    copy.takeEvents();
    copy.restore();
  }
}

async function search(
  session: Session,
  results: Results,
  targets: Target[],
  note: Note,
  { jobs, context }: { jobs: number; context: Context },
): Promise<void> {
  const { coverage, suite, run } = results;
  const [workspace, toolFolders] = [await session.workspace(), await hypothesisFolders(session)];
  const sources = moduleNames(session.project);
  const mutants = targets.map(({ mutant }) => mutant);
  context.onProgress?.({ stage: "Recording the tests' calls" });
  workspace.copy(0).allowWrites(suite?.writes ?? []);
  const tests = coverage ? testsToRecord(coverage, results.sources, mutants) : undefined;
  const pytest = [...pytestArguments(session.project), ...run.pytestArgs];
  const recording = await record(workspace.copy(0), { sources, tests, arguments: pytest }, context);
  const queue = targets.filter(({ mutant, owner }) => {
    const reached = recording?.outside[keyOf(mutant.file, owner)];
    if (!recording) note(mutant, skipped("the tests' calls could not be recorded"));
    else if (reached) note(mutant, skipped(`in the tests, this function reaches ${reached}`));
    return recording && !reached;
  });
  if (!recording) return;
  const start = {
    sources,
    recording,
    modules: unique(queue.flatMap(({ mutant }) => sources[mutant.file] ?? [])),
    forbidden: [...excludedFunctions(results), ...recording.exits],
    path: [...recording.path, ...toolFolders],
  };
  const length = Math.min(jobs, Math.ceil(queue.length / MUTANTS_FOR_A_JOB));
  await allFinished(
    Array.from({ length }, (_, index) =>
      searchQueue(workspace.copy(index), start, queue, note, context),
    ),
  );
}

/**
 * Searches for the mutants that have no result yet, in their order, and stores what it finds.
 * Returns every current result, by fingerprint.
 */
export async function searchWitnesses(
  session: Session,
  results: Results,
  mutants: readonly JudgedMutant[],
  { seconds, jobs }: SearchOptions = {},
): Promise<Map<string, Witness>> {
  await ensureRanks(results, session.context);
  const table = new WitnessTable(session.store);
  const known = table.current();
  const [reason, excluded] = [obstacle(session, results), excludedFunctions(results)];
  const targets = mutants.flatMap((mutant): Target[] => {
    if ((known.get(mutant.fingerprint)?.outcome ?? "skipped") !== "skipped") return [];
    const [source, owner] = [results.sources.get(mutant.file), results.sources.functionOf(mutant)];
    if (!reason && owner && !excluded.has(keyOf(mutant.file, owner))) {
      const reach = results.coverage?.reach(mutant, source);
      return [
        { mutant, source, owner, reach, seemsHarmless: !isWorthATest(ruleRank(results, mutant)) },
      ];
    }
    const own = owner ? "witness_exclude names this code" : "it lies outside any function";
    known.set(mutant.fingerprint, skipped(reason ?? own));
    return [];
  });
  if (targets.length === 0) return known;
  table.removeExpired();
  let done = 0;
  const note: Note = ({ fingerprint }, witness) => {
    table.record(fingerprint, witness);
    known.set(fingerprint, witness);
    const progress = { stage: "Searching for witnesses", done: ++done, total: targets.length };
    session.context.onProgress?.(progress);
  };
  const timeUp = seconds === undefined ? undefined : AbortSignal.timeout(Math.ceil(seconds * 1000));
  const signal = AbortSignal.any([session.context.signal ?? [], timeUp ?? []].flat());
  const context = { ...session.context, signal };
  try {
    await search(session, results, targets, note, { jobs: session.jobs(jobs), context });
  } catch (error) {
    throwIfAborted(session.context.signal);
    if (!(timeUp?.aborted && error instanceof MutsieveError)) throw error;
  }
  return known;
}
