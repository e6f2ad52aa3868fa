import {
  accessSync,
  appendFileSync,
  chmodSync,
  chownSync,
  constants,
  lstatSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, join, resolve, sep } from "node:path";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import type { z } from "zod";
import { errorCode } from "../model/errors.js";

const OPEN_DESCRIPTOR = /^\/(dev\/(stdout|stderr|fd\/\d+)|proc\/self\/fd\/\d+)$/;

function unlessMissing<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (["ENOENT", "ENOTDIR", "EISDIR", "ELOOP", "ENAMETOOLONG"].includes(errorCode(error) ?? ""))
      return undefined;
    throw error;
  }
}

/** A text file as editors save it: UTF-8, unless a byte-order mark says otherwise. */
export function decodeText(bytes: Uint8Array): string {
  return legacyHookDecode(bytes);
}

export function readText(path: string): string | undefined {
  return unlessMissing(() => decodeText(readFileSync(path)));
}

/** A JSON file that may be missing or unusable, such as a cache. */
export function readJson<T>(path: string, schema: z.ZodType<T>): T | undefined {
  try {
    return schema.parse(JSON.parse(readFileSync(path, "utf8")));
  } catch {
    return undefined;
  }
}

/** A path with links resolved, in the letter case on the disk. `realpathSync` keeps the typed case. */
export function realPath(path: string): string {
  return realpathSync.native(path);
}

/** The file that writing to `path` would reach, even through a link that leads to no file yet. */
function linkTarget(path: string): string {
  if (!lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink()) return path;
  return linkTarget(resolve(realpathSync(dirname(path)), readlinkSync(path)));
}

/** Writes `data` in full beside `path`, and has `publish` give it that name. */
function viaTemporary(
  path: string,
  data: string | Uint8Array,
  publish: (temporary: string) => void,
): void {
  const temporary = join(dirname(path), `.mutsieve-${process.pid}.tmp`);
  try {
    writeFileSync(temporary, data);
    publish(temporary);
  } catch (error) {
    // A failed write names no file, and a failed open names the temporary one.
    throw error instanceof Error ? Object.assign(error, { path }) : error;
  } finally {
    rmSync(temporary, { force: true });
  }
}

/**
 * Readers see the old file or the new one, never a part, even when the disk is full. The file
 * keeps its mode, and a link to it stays a link.
 */
export function writeAtomically(path: string, data: string | Uint8Array): void {
  const old = statSync(path, { throwIfNoEntry: false });
  // A device or pipe has no content to lose. /dev/stdout may lead to a file that a shell holds open.
  if ((old && !old.isFile()) || OPEN_DESCRIPTOR.test(path)) {
    appendFileSync(path, data);
    return;
  }
  // Renaming would replace a read-only file too.
  if (old) accessSync(path, constants.W_OK);
  const target = linkTarget(path);
  viaTemporary(target, data, (temporary) => {
    if (old) chmodSync(temporary, old.mode);
    if (old && process.getuid?.() === 0) chownSync(temporary, old.uid, old.gid);
    renameSync(temporary, target);
  });
}

/** The file appears whole or not at all. Fails with EEXIST if a file or link has its name. */
export function createAtomically(path: string, data: string | Uint8Array): void {
  viaTemporary(path, data, (temporary) => {
    // An empty file claims the name. A hard link would too, but not every file system has those.
    writeFileSync(path, "", { flag: "wx" });
    renameSync(temporary, path);
  });
}

export function listFolder(path: string): string[] {
  return unlessMissing(() => readdirSync(path).sort()) ?? [];
}

export function isFile(path: string): boolean {
  return unlessMissing(() => statSync(path).isFile()) ?? false;
}

export function isFolder(path: string): boolean {
  return unlessMissing(() => statSync(path).isDirectory()) ?? false;
}

export function isSocket(path: string): boolean {
  return unlessMissing(() => statSync(path).isSocket()) ?? false;
}

export function modifiedAt(path: string): number | undefined {
  return unlessMissing(() => statSync(path).mtimeMs);
}

export function remove(path: string): void {
  rmSync(path, { recursive: true, force: true, maxRetries: 2 });
}

/** Whether `path` is `folder` or lies in it. Both are absolute, or both relative. */
export function isWithin(path: string, folder: string): boolean {
  return (
    folder === "." ||
    path === folder ||
    path.startsWith(folder.endsWith(sep) ? folder : folder + sep)
  );
}
