import { digest } from "../model/digest.js";
import type { OperatorSet } from "../model/operators.js";
import type { Project } from "../project/project.js";

/** Raise it when the same mutmut would give other patches, so that stored ones are made again. */
const PATCH_FORMAT = 1;
/** Raise its number when the further operators change. */
const FURTHER = "+further4";

/**
 * Identifies everything besides a file's text that decides its mutants. The further operators are
 * applied all together or not at all, so a mutant's name does not depend on which are chosen.
 */
export function generatorKey(
  { mutmutSettings }: Project,
  mutmutVersion: string,
  operators: OperatorSet,
): string {
  return (
    digest(PATCH_FORMAT, mutmutVersion, mutmutSettings.generation) + (operators ? FURTHER : "")
  );
}

/** Whether a file's stored mutants include all that the wanted generator would make. */
export function covers(stored: string | null | undefined, wanted: string): boolean {
  return stored === wanted || stored === wanted + FURTHER;
}

/** Whether a file has stored mutants for this set, from any version of mutmut. */
export function hasMutantsFor(stored: string | null | undefined, operators: OperatorSet): boolean {
  return typeof stored === "string" && (!operators || stored.endsWith(FURTHER));
}
