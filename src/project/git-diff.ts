import { parsePatch } from "diff";
import type { LineRange } from "../model/run.js";

/**
 * Lines of the old file, and the lines that replace them. A side with no lines ends just before
 * it starts: `[5, 4]` is the gap above line 5.
 */
export interface Hunk {
  before: LineRange;
  after: LineRange;
}

/** The hunks of each file that still exists, from `git diff --unified=0`. */
export function hunksByFile(patch: string): Map<string, Hunk[]> {
  const files = new Map<string, Hunk[]>();
  for (const { newFileName, hunks } of parsePatch(patch)) {
    if (!newFileName?.startsWith("b/") || hunks.length === 0) continue;
    files.set(
      newFileName.slice("b/".length),
      hunks.map(({ oldStart, oldLines, newStart, newLines }) => ({
        before: [oldStart, oldStart + oldLines - 1],
        after: [newStart, newStart + newLines - 1],
      })),
    );
  }
  return files;
}

export interface ChangedPath {
  /** Absent for a new file. */
  before?: string;
  /** Absent for a deleted file. */
  after?: string;
}

/** Reads `git diff --name-status -z`. */
export function namedChanges(listing: string): ChangedPath[] {
  const fields = listing.split("\0").values();
  const changes: ChangedPath[] = [];
  for (const status of fields) {
    const path = fields.next().value;
    if (path === undefined) break;
    if (status.startsWith("R")) changes.push({ before: path, after: fields.next().value });
    else if (status === "A") changes.push({ after: path });
    else changes.push({ before: path, after: status === "D" ? undefined : path });
  }
  return changes;
}
