// The tests' own reference. It shares no code with mutsieve.
import { readFileSync, writeFileSync } from "node:fs";
import { expect } from "vitest";
import { mutatedSource } from "./expected.js";

export const isDetected = (status) => status === "Killed" || status === "Timeout";

/** Whether `python -m pytest` passes with a mutant of the JSON report in the project. */
export async function passesWith(project, mutant) {
  const path = project.path(mutant.file);
  const original = readFileSync(path);
  writeFileSync(path, mutatedSource(mutant));
  try {
    return (await project.pytest("-x", "--tb=no", "--assert=plain")).exitCode === 0;
  } finally {
    writeFileSync(path, original);
  }
}

/** Checks every stored verdict against plain pytest, and returns the mutants. */
export async function expectPlainVerdicts(project) {
  const mutants = await project.mutants();
  expect(mutants.length).toBeGreaterThan(0);
  const wrong = [];
  for (const mutant of mutants) {
    const isRight = (await passesWith(project, mutant)) !== isDetected(mutant.status);
    if (!isRight || mutant.status === "Pending") wrong.push(`${mutant.id} is ${mutant.status}`);
  }
  expect(wrong).toEqual([]);
  return mutants;
}
