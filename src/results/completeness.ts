import { relevantChanges } from "../judge/plan/changes.js";
import { MutsieveError } from "../model/errors.js";
import { listed, plural } from "../model/wording.js";
import { SAVED_FILE } from "../mutants/custom/saved-file.js";
import { hasMutantsFor } from "../mutants/generator.js";
import { describeScope, selectorFor, unreadableFiles } from "../project/scope.js";
import { partialRun } from "./partial.js";
import type { Results } from "./results.js";

const RUN_AGAIN = "Repeat the `mutsieve run`. It judges only what is missing or out of date.";

/** The files that have changed since the last run worked out its scope. */
export function changedSinceRun({ run, project, suite, changedFiles }: Results): string[] {
  const { since } = run.scope;
  return since ? relevantChanges(since.snapshot, project, suite?.touched ?? []) : changedFiles;
}

/** Why the last run's verdicts are stale or do not cover its scope, if that is so. */
export function incompleteness(results: Results): MutsieveError | undefined {
  const { project, store, run, sources } = results;
  const changed = changedSinceRun(results);
  if (changed.length > 0) {
    return new MutsieveError(
      `The results are stale: ${listed(changed)} changed after the last run.`,
      RUN_AGAIN,
    );
  }
  const selector = selectorFor(project, run.scope);
  const [unread] = unreadableFiles(selector, run.notMutated);
  if (unread?.file === SAVED_FILE) {
    return new MutsieveError(
      `The run is incomplete: ${SAVED_FILE} no longer fits the code, at ${unread.reason}.`,
      "Correct that entry, or remove it.",
    );
  }
  if (unread) {
    return new MutsieveError(
      `The run is incomplete: ${unread.file} could not be mutated, as ${unread.reason}.`,
      "Correct the file, or list it in `exclude` under [tool.mutsieve].",
    );
  }
  const versions = store.sources.versions();
  const unmutated = selector
    .files([...versions.keys()].map((path) => sources.get(path)))
    .filter(({ path }) => !hasMutantsFor(versions.get(path)?.generator, run.scope.operators))
    .map(({ path }) => path);
  if (unmutated.length > 0)
    return new MutsieveError(`The run is incomplete: it lacks ${listed(unmutated)}.`, RUN_AGAIN);
  const partial = partialRun(results);
  if (partial) {
    return new MutsieveError(
      partial.message,
      "Repeat the `mutsieve run` without --max-time and --sample. It judges only what is missing.",
    );
  }
  const mutants = results.mutants.filter(({ inScope }) => inScope);
  const pending = mutants.filter(({ status }) => status === "pending").length;
  if (pending > 0) {
    return new MutsieveError(
      `The run is incomplete: ${pending} of ${plural(mutants.length, "mutant")} in ${describeScope(run.scope)} not judged.`,
      RUN_AGAIN,
    );
  }
  const stale = mutants.filter(({ verdict }) => verdict?.stale).length;
  if (stale === 0) return undefined;
  if (run.importedFrom !== undefined) {
    return new MutsieveError(
      "The results are stale: they come from a `mutmut run` that began before the code or tests last changed.",
      "Run `mutsieve run`. Running mutmut again is not enough, as it keeps old kills: run `mutsieve clean` first.",
    );
  }
  return new MutsieveError(
    `The results are stale: a later change may have altered ${plural(stale, "verdict")}.`,
    RUN_AGAIN,
  );
}
