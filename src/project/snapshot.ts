import { createHash } from "node:crypto";
import { closeSync, openSync, readSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { digest } from "../model/digest.js";
import { errorCode } from "../model/errors.js";
import { workspaceFolder } from "./cache.js";
import { readJson, writeAtomically } from "./files.js";
import type { Tree } from "./tree.js";

/** A digest of each file and link of a project, by relative path. */
export type Snapshot = Record<string, string>;

export const UNREADABLE = "unreadable";
/** A file this new could change again within the same tick of the file system's clock. */
const SETTLED_AFTER_MS = 2000;
const stampsSchema = z.record(z.string(), z.string());
const chunk = Buffer.allocUnsafe(1 << 20);

export function digestFile(path: string): string {
  let descriptor: number;
  try {
    descriptor = openSync(path, "r");
  } catch (error) {
    if (["EACCES", "ENOENT"].includes(errorCode(error) ?? "")) return UNREADABLE;
    throw error;
  }
  try {
    const hash = createHash("sha256");
    for (let size = readSync(descriptor, chunk); size > 0; size = readSync(descriptor, chunk)) {
      hash.update(chunk.subarray(0, size));
    }
    return hash.digest("hex").slice(0, 16);
  } finally {
    closeSync(descriptor);
  }
}

/** Reads only the files whose size or times have changed since the last snapshot. */
export function takeSnapshot(root: string, tree: Tree): Snapshot {
  const cachePath = join(workspaceFolder(root), "digests.json");
  const known = readJson(cachePath, stampsSchema) ?? {};
  const kept: Record<string, string> = {};
  const snapshot: Snapshot = {};
  let hasLearnt = false;
  for (const [path, entry] of tree.entries) {
    if (entry.kind === "link") snapshot[path] = digest(entry.target.replace(root, ""));
    if (entry.kind !== "file") continue;
    const key = `${entry.stamp}:${path}`;
    const value = known[key] ?? digestFile(join(root, path));
    snapshot[path] = value;
    if (Date.now() - entry.modified < SETTLED_AFTER_MS) continue;
    kept[key] = value;
    hasLearnt ||= !(key in known);
  }
  if (hasLearnt) writeAtomically(cachePath, JSON.stringify(kept));
  return snapshot;
}

/** The paths that were added, removed or edited. */
export function changedPaths(before: Snapshot, after: Snapshot): string[] {
  return Object.keys({ ...before, ...after }).filter((path) => before[path] !== after[path]);
}
