import { accessSync, constants, existsSync, statfsSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { ExitCode, errorCode, errorPath, isDiskFull, MutsieveError } from "../model/errors.js";
import { cacheNotWritable, cacheRoot, workspaceFolder } from "./cache.js";
import { isWithin } from "./files.js";

/** With less room than this, Python and pytest fail in ways that do not mention the disk. */
const LEAST_FREE = { bytes: 256 << 10, files: 16 };
const MARKER = "in-use";
const KEPT = "Finished verdicts are kept.";

/** The folders that `claimCache` has put a marker in. */
const claimed = new Set<string>();

function nearestExisting(path: string): string {
  return existsSync(path) ? path : nearestExisting(dirname(path));
}

function isFull(path: string): boolean {
  const { blocks, bfree, bavail, bsize, files, ffree } = statfsSync(nearestExisting(path));
  const free = process.getuid?.() === 0 ? bfree : bavail;
  // Some file systems report no sizes at all.
  return (blocks > 0 && free * bsize < LEAST_FREE.bytes) || (files > 0 && ffree < LEAST_FREE.files);
}

function cacheFull(): MutsieveError {
  return new MutsieveError(
    `The disk that holds mutsieve's cache, ${cacheRoot()}, is full.`,
    `Free some space there, or set MUTSIEVE_CACHE_DIR to a folder on another disk, and run again. ${KEPT}`,
  );
}

function cacheFault(folder: string): MutsieveError | undefined {
  // The folder itself may have been made again since, by a write to a file in it.
  if (existsSync(claimed.has(folder) ? join(folder, MARKER) : folder))
    return isFull(folder) ? cacheFull() : undefined;
  return new MutsieveError(
    `mutsieve's cache, ${cacheRoot()}, was deleted while it was in use.`,
    `Run again. ${KEPT} If something cleans that folder regularly, set MUTSIEVE_CACHE_DIR to another.`,
  );
}

/**
 * Throws if the cache has been deleted or its disk is full. Either makes tests fail, and that
 * must not become a verdict. `folder` is the project's folder in the cache.
 */
export function checkCache(folder: string): void {
  const fault = cacheFault(folder);
  if (fault) throw fault;
}

/** Makes the project's folder in the cache, and marks it so that `checkCache` notices its loss. */
export function claimCache(root: string): string {
  const folder = workspaceFolder(root);
  writeFileSync(join(folder, MARKER), "");
  claimed.add(folder);
  checkCache(folder);
  return folder;
}

/** Whether the file can be written, or if it is missing, made. */
export function isWritable(path: string): boolean {
  try {
    accessSync(nearestExisting(path), constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

function fullDisk(error: unknown, root: string): MutsieveError | undefined {
  const isDatabase = errorCode(error)?.startsWith("SQLITE");
  const path = isDatabase ? root : (errorPath(error) ?? [cacheRoot(), root, tmpdir()].find(isFull));
  if (path === undefined) return undefined;
  if (isWithin(path, cacheRoot())) return cacheFull();
  return new MutsieveError(
    `The disk that holds ${isWithin(path, root) ? `the project, ${root},` : path} is full.`,
    `Free some space there and run again. ${KEPT}`,
  );
}

function readOnly(error: unknown, root: string, store: string): MutsieveError | undefined {
  // Node reports ENOENT when it cannot make a folder with its parents on a read-only disk.
  if (!/^(EACCES|EPERM|EROFS|ENOENT|SQLITE_(READONLY|CANTOPEN))/.test(errorCode(error) ?? ""))
    return undefined;
  const path = errorPath(error) ?? store;
  if (isWritable(path)) return undefined;
  if (isWithin(path, store)) {
    return new MutsieveError(
      `The project ${root} is read-only, and mutsieve keeps its results in ${store}.`,
      "Make that folder writable, or run mutsieve on a copy of the project.",
    );
  }
  return isWithin(path, cacheRoot()) ? cacheNotWritable() : undefined;
}

/** The folders that an operation writes to. */
export interface Places {
  root: string;
  /** The folder of the project's results. */
  store: string;
  /** What `claimCache` returned, if it was called. */
  cache?: string;
}

/** The fault of the machine that lies behind an error, or else the error itself. */
export function diagnose(error: unknown, { root, store, cache }: Places): unknown {
  if (error instanceof MutsieveError && error.exitCode === ExitCode.Interrupted) return error;
  // SQLite calls it an I/O error when it has no room for its shared memory.
  const lacksRoom =
    isDiskFull(error) || (/^SQLITE_IOERR/.test(errorCode(error) ?? "") && isFull(root));
  return (
    (lacksRoom ? fullDisk(error, root) : undefined) ??
    (cache === undefined ? undefined : cacheFault(cache)) ??
    readOnly(error, root, store) ??
    error
  );
}
