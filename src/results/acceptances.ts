import type { Acceptance } from "../model/acceptance.js";
import { isChosen } from "../model/operators.js";
import { hasMutantsFor } from "../mutants/generator.js";
import type { FileVersion } from "../store/source-table.js";
import type { Results } from "./results.js";

/** Entries whose mutant no longer exists. Those of an operator or a file not yet applied are kept. */
export function expiredAcceptances({
  acceptances,
  mutants,
  project,
  run,
  store,
}: Results): Acceptance[] {
  if (acceptances.length === 0) return [];
  const existing = new Set(mutants.map(({ fingerprint }) => fingerprint));
  const versions = store.sources.versions();
  const { operators } = run.scope;
  const isMutated = (version?: FileVersion) => hasMutantsFor(version?.generator, operators);
  const isKnown = (file: string | undefined) => {
    if (file === undefined) return [...versions.values()].every(isMutated);
    const [version, current] = [versions.get(file), project.snapshot[file]];
    return current === undefined || (isMutated(version) && version?.digest === current);
  };
  return acceptances.filter(
    ({ fingerprint, file, id = "" }) =>
      !existing.has(fingerprint) && isChosen(operators, { id }) && isKnown(file),
  );
}
