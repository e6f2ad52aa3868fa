import { MutsieveError } from "../../model/errors.js";
import type { RunRecord } from "../../model/run.js";
import { listed } from "../../model/wording.js";
import type { ProjectFiles } from "../../project/project.js";
import type { Store } from "../../store/store.js";
import type { Session } from "../../workspace/session.js";
import { Catalog } from "../catalog.js";
import { findLeftovers, readLeftovers } from "./leftovers.js";
import { changedSinceLeftovers } from "./leftovers-age.js";
import type { MutmutResults } from "./state3.js";

const MUTMUT_ITSELF = "mutmut";

export function takeMutants(catalog: Catalog, results: MutmutResults): void {
  catalog.setMutants(
    new Map([...results].map(([path, judged]) => [path, judged.map(({ mutant }) => mutant)])),
    MUTMUT_ITSELF,
  );
}

export function recordVerdicts(store: Store, results: MutmutResults): void {
  const judged = [...results.values()].flat();
  store.mutants.forget(judged.map(({ mutant }) => mutant));
  for (const { mutant, verdict } of judged) {
    if (verdict) store.mutants.record(mutant.fingerprint, verdict);
  }
}

export function noResults(): MutsieveError {
  return new MutsieveError(
    "This project has no mutation results yet.",
    "Run `mutsieve run` (the run_mutmut tool) first.",
  );
}

/** Whether the user's own `mutmut run` has results that ours should be read from. */
export function hasLeftoversToImport(files: ProjectFiles, last: RunRecord | undefined): boolean {
  if (last && last.importedFrom === undefined) return false;
  const leftovers = findLeftovers(files);
  return leftovers !== undefined && leftovers.stamp !== last?.importedFrom;
}

/** Stores what the user's own `mutmut run` left in the project, if we have nothing newer. */
export async function importLeftovers({
  project,
  store,
  context,
  chosenPython,
}: Session): Promise<void> {
  const leftovers = findLeftovers(project);
  if (!leftovers || !hasLeftoversToImport(project, store.run.read())) return;
  context.onProgress?.({ stage: "Reading mutmut's results" });
  const catalog = await Catalog.read(project, project.root, store, context);
  const results = await readLeftovers(project, leftovers, catalog.files, context);
  takeMutants(catalog, results);
  const changed = changedSinceLeftovers(project, leftovers);
  if (changed.length > 0) context.onNotice?.(`mutmut's results are older than ${listed(changed)}.`);
  store.transaction(() => {
    catalog.save();
    recordVerdicts(store, results);
    if (changed.length > 0) store.mutants.markStale(store.mutants.all());
    store.mutants.setScope(store.mutants.all());
    store.baseline.remove();
    store.forgetEvidence();
    store.run.write({
      startedAt: new Date().toISOString(),
      scope: { targets: [] },
      runner: "mutmut",
      mutmutVersion: project.interpreter.packages.get("mutmut") ?? `${leftovers.major}.x`,
      python: chosenPython,
      pytestArgs: [],
      skipFailing: false,
      notMutated: catalog.notMutated,
      importedFrom: leftovers.stamp,
      snapshot: project.snapshot,
    });
  });
}
