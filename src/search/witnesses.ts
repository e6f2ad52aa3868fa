import { MutsieveError, throwIfAborted } from "../model/errors.js";
import { globMatcher, pathMatcher } from "../model/glob.js";
import type { JudgedMutant } from "../model/mutant.js";
import { qualifiedName } from "../model/outline.js";
import { isUnfinished, type Witness } from "../model/witness.js";
import { importName } from "../project/layout.js";
import type { Results } from "../results/results.js";
import { isWorthATest } from "../results/survivor-choice.js";
import { ensureRanks, ruleRank } from "../results/survivor-list.js";
import { WitnessTable } from "../store/witness-table.js";
import type { Session } from "../workspace/session.js";
import { skipped } from "./outcome.js";
import { search, type Work } from "./search.js";
import { functionFor, keyOf, type Target } from "./target.js";

export interface SearchOptions {
  /** For the whole search. Mutants that it does not get to have no result. Default: no limit. */
  seconds?: number;
  jobs?: number;
}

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
    const earlier = known.get(mutant.fingerprint);
    if (earlier && earlier.outcome !== "skipped") return [];
    const source = results.sources.get(mutant.file);
    const owner = functionFor(mutant, source);
    if (reason || (owner && excluded.has(keyOf(mutant.file, owner)))) {
      known.set(mutant.fingerprint, skipped(reason ?? "witness_exclude names this code"));
      return [];
    }
    const reach = results.coverage?.reach(mutant, source);
    const seemsHarmless = !isWorthATest(ruleRank(results, mutant));
    return [{ mutant, source, owner, reach, seemsHarmless, effort: 1, ...earlier?.unfinished }];
  });
  if (targets.length === 0) return known;
  table.removeExpired();
  let done = 0;
  const note: Work["note"] = ({ mutant: { fingerprint, file, line } }, { ran, ...witness }) => {
    table.record(fingerprint, witness, ran && [...ran, `${file}:${line}`]);
    known.set(fingerprint, witness);
    if (!isUnfinished(witness)) done++;
    session.context.onProgress?.({ stage: "Searching for witnesses", done, total: targets.length });
  };
  const timeUp = seconds === undefined ? undefined : AbortSignal.timeout(Math.ceil(seconds * 1000));
  const signal = AbortSignal.any([session.context.signal ?? [], timeUp ?? []].flat());
  const context = { ...session.context, signal };
  try {
    const forbidden = [...excluded];
    await search({ session, results, forbidden, jobs: session.jobs(jobs), context, note }, targets);
  } catch (error) {
    throwIfAborted(session.context.signal);
    if (!(timeUp?.aborted && error instanceof MutsieveError)) throw error;
  }
  return known;
}
