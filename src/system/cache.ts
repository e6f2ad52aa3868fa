import { chmodSync, mkdirSync, utimesSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import envPaths from "env-paths";
import { digest } from "../model/digest.js";
import { isDiskFull, MutsieveError } from "../model/errors.js";
import { listFolder, modifiedAt, realPath, remove } from "./files.js";

const KEPT_WORKSPACES = 12;
const HOUR = 3_600_000;
const UNUSED_FOR = { pruned: 14 * 24 * HOUR, prunable: 24 * HOUR };

export function cacheRoot(): string {
  return resolve(process.env.MUTSIEVE_CACHE_DIR || envPaths("mutsieve", { suffix: "" }).cache);
}

export function cacheNotWritable(): MutsieveError {
  return new MutsieveError(
    `mutsieve's cache, ${cacheRoot()}, cannot be written.`,
    "Correct its permissions, or set MUTSIEVE_CACHE_DIR to a folder that you can write to.",
  );
}

/** A folder in the user's cache that only the user can enter: copies may hold secrets. */
export function cacheFolder(name: string): string {
  const folder = join(cacheRoot(), name);
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    chmodSync(folder, 0o700);
  } catch (error) {
    throw isDiskFull(error) ? error : cacheNotWritable();
  }
  return realPath(folder);
}

export function workspacePath(root: string): string {
  return join(
    cacheRoot(),
    "copies",
    `${basename(root).replace(/\W/g, "").slice(0, 20)}-${digest(root)}`,
  );
}

/** The folder for a project's working copies, marked as in use. */
export function workspaceFolder(root: string): string {
  cacheFolder("copies");
  const folder = workspacePath(root);
  mkdirSync(folder, { recursive: true });
  utimesSync(folder, new Date(), new Date());
  return realPath(folder);
}

/** Removes the copies of projects unused for two weeks, or for a day beyond the newest twelve. */
export function pruneWorkspaces(): void {
  const copies = cacheFolder("copies");
  const workspaces = listFolder(copies)
    .map((name) => ({
      path: join(copies, name),
      age: Date.now() - (modifiedAt(join(copies, name)) ?? 0),
    }))
    .sort((a, b) => a.age - b.age);
  for (const [rank, { path, age }] of workspaces.entries()) {
    if (age > (rank < KEPT_WORKSPACES ? UNUSED_FOR.pruned : UNUSED_FOR.prunable)) remove(path);
  }
}
