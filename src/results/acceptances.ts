import type { Acceptance } from "../model/acceptance.js";
import type { Results } from "./results.js";

/** Entries whose mutant no longer exists. Those of a file that is not mutated yet are kept. */
export function expiredAcceptances({
  acceptances,
  mutants,
  project,
  store,
}: Results): Acceptance[] {
  if (acceptances.length === 0) return [];
  const existing = new Set(mutants.map(({ fingerprint }) => fingerprint));
  const versions = store.sources.versions();
  const isKnown = (file: string | undefined) => {
    if (file === undefined) return [...versions.values()].every(({ generator }) => generator);
    const [version, current] = [versions.get(file), project.snapshot[file]];
    return current === undefined || (Boolean(version?.generator) && version?.digest === current);
  };
  return acceptances.filter(({ fingerprint, file }) => !existing.has(fingerprint) && isKnown(file));
}
