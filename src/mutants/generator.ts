import { resolve } from "node:path";
import { digest } from "../model/digest.js";
import type { OperatorSet } from "../model/operators.js";
import type { Project } from "../project/project.js";
import { readText } from "../system/files.js";

/** Raise it when the same mutmut would give other patches, so that stored ones are made again. */
const PATCH_FORMAT = 2;
/** Raise its number when the further operators change. */
const FURTHER = "+further4";

/** The files that coverage.py may take its settings from. */
function coverageSettings(root: string): unknown[] {
  const named = process.env.COVERAGE_RCFILE || ".coveragerc";
  const files = [named, ".coveragerc.toml", "setup.cfg", "tox.ini", "pyproject.toml"];
  return files.map((file) => readText(resolve(root, file)));
}

/**
 * Identifies everything besides a file's text that decides its mutants. The further operators are
 * applied all together or not at all, so a mutant's name does not depend on which are chosen.
 */
export function generatorKey(
  { root, mutmutSettings }: Project,
  mutmutVersion: string,
  operators: OperatorSet,
): string {
  const { generation, onlyCoveredLines } = mutmutSettings;
  const exclusions = onlyCoveredLines && coverageSettings(root);
  return digest(PATCH_FORMAT, mutmutVersion, generation, exclusions) + (operators ? FURTHER : "");
}

/** Whether a file's stored mutants include all that the wanted generator would make. */
export function covers(stored: string | null | undefined, wanted: string): boolean {
  return stored === wanted || stored === wanted + FURTHER;
}

/** Whether a file has stored mutants for this set, from any version of mutmut. */
export function hasMutantsFor(stored: string | null | undefined, operators: OperatorSet): boolean {
  return typeof stored === "string" && (!operators || stored.endsWith(FURTHER));
}
