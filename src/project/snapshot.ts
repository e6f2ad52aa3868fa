import { createHash } from "node:crypto";
import { closeSync, openSync, readSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { digest } from "../model/digest.js";
import { errorCode } from "../model/errors.js";
import { workspaceFolder } from "../system/cache.js";
import { readJson, writeAtomically } from "../system/files.js";
import { readToml, tableAt } from "./config-files.js";
import type { Tree } from "./tree.js";

/** A digest of each file and link of a project, by relative path. */
export type Snapshot = Record<string, string>;

export const UNREADABLE = "unreadable";
/** A newer file's digest is not cached: it could change again and keep its timestamp. */
const SETTLED_AFTER_MS = 2000;
/** How each of our reports begins. */
const REPORT_START =
  /^(<!doctype html>\s*)?<!-- mutsieve report|^<\?xml[^>]*>\s*<testsuites name="mutsieve"|^::\w+ title=mutsieve::|^\{[^}]*"(framework|driver)":\s*\{\s*"name":\s*"mutsieve"/;
const REPORT_START_BYTES = 256;
const REPORT_MARK = ":report";
/** The key under which a snapshot holds a digest of pyproject.toml without the gate's settings. */
const SETTINGS_KEY = "/settings";
const GATE_SETTING =
  /^(min.score(.by.path)?|max.(material.survivors|timeouts)|baseline|refuse.(new.acceptances|lost.kills)|fail.on.unchecked)$/;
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
    let start: string | undefined;
    for (let size = readSync(descriptor, chunk); size > 0; size = readSync(descriptor, chunk)) {
      start ??= chunk.toString("latin1", 0, Math.min(size, REPORT_START_BYTES));
      hash.update(chunk.subarray(0, size));
    }
    return hash.digest("hex").slice(0, 16) + (REPORT_START.test(start ?? "") ? REPORT_MARK : "");
  } finally {
    closeSync(descriptor);
  }
}

function settingsDigest(root: string): string {
  const pyproject = readToml(root, "pyproject.toml");
  const ours = Object.entries(tableAt(pyproject, "tool", "mutsieve") ?? {});
  return digest(
    { ...pyproject, tool: undefined },
    { ...tableAt(pyproject, "tool"), mutsieve: undefined },
    ours.filter(([key]) => !GATE_SETTING.test(key)),
  );
}

/** Reads only the files whose size or times have changed since the last snapshot. */
export function takeSnapshot(root: string, tree: Tree): Snapshot {
  const cachePath = join(workspaceFolder(root), "digests.json");
  const known = readJson(cachePath, stampsSchema) ?? {};
  const kept: Record<string, string> = {};
  const snapshot: Snapshot = { [SETTINGS_KEY]: settingsDigest(root) };
  let hasNewDigests = false;
  for (const [path, entry] of tree.entries) {
    if (entry.kind === "link") snapshot[path] = digest(entry.target.replace(root, ""));
    if (entry.kind !== "file") continue;
    const key = `${entry.stamp}:${path}`;
    const value = known[key] ?? digestFile(join(root, path));
    snapshot[path] = value;
    if (Date.now() - entry.modified < SETTLED_AFTER_MS) continue;
    kept[key] = value;
    hasNewDigests ||= !(key in known);
  }
  if (hasNewDigests) writeAtomically(cachePath, JSON.stringify(kept));
  return snapshot;
}

/** The paths that were added, removed or edited. */
export function changedPaths(before: Snapshot, after: Snapshot): string[] {
  const meansTheSame = before[SETTINGS_KEY] === after[SETTINGS_KEY] ? "pyproject.toml" : undefined;
  return Object.keys({ ...before, ...after }).filter(
    (path) => before[path] !== after[path] && path !== SETTINGS_KEY && path !== meansTheSame,
  );
}

/** Whether a file holds one of our reports, in each of the snapshots that has it. */
export function isReport(path: string, ...snapshots: Snapshot[]): boolean {
  return snapshots.every((snapshot) => snapshot[path]?.endsWith(REPORT_MARK) ?? true);
}
