import { dirname } from "node:path";
import { type FileUse, unusedFile } from "../model/suite.js";
import type { Baseline } from "./baseline.js";

/** The project at two times. */
export interface Change {
  before: Baseline;
  after: Baseline;
  /** The files that differ and can alter a verdict. */
  paths: ReadonlyMap<string, "added" | "edited" | "removed">;
}

export function versionsOf({ before, after }: Change): Baseline[] {
  return [before, after];
}

export function useOf({ uses }: Baseline, path: string): FileUse {
  return uses.get(path) ?? unusedFile();
}

export function testFilesOf(change: Change): Set<string> {
  return new Set(versionsOf(change).flatMap(({ suite }) => suite.tests.map(({ file }) => file)));
}

/** The folders that have gained or lost a file. The project's own has the empty name. */
export function changedFolders({ paths }: Change): Set<string> {
  const folders = [...paths].flatMap(([path, kind]) => (kind === "edited" ? [] : dirname(path)));
  return new Set(folders.map((folder) => (folder === "." ? "" : folder)));
}

export function unreliableTests({ suite }: Baseline): Set<string> {
  return new Set([...suite.flaky, ...suite.failing]);
}

/** The tests that were flaky or failing, and now count again. */
export function regainedTests({ before, after }: Change): string[] {
  const unreliable = unreliableTests(after);
  return [...unreliableTests(before)].filter((test) => !unreliable.has(test));
}
