import { readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { sep } from "node:path";
import type { z } from "zod";
import { errorCode } from "../model/errors.js";

function unlessMissing<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (["ENOENT", "ENOTDIR", "EISDIR", "ELOOP", "ENAMETOOLONG"].includes(errorCode(error) ?? ""))
      return undefined;
    throw error;
  }
}

/** A text file as editors save it: UTF-8 with or without a byte-order mark, or UTF-16. */
export function readText(path: string): string | undefined {
  const bytes = unlessMissing(() => readFileSync(path));
  if (!bytes) return undefined;
  const mark = bytes.subarray(0, 2).toString("hex");
  const encoding = mark === "fffe" ? "utf-16le" : mark === "feff" ? "utf-16be" : "utf-8";
  return new TextDecoder(encoding).decode(bytes);
}

/** A JSON file that may be missing or unusable, such as a cache. */
export function readJson<T>(path: string, schema: z.ZodType<T>): T | undefined {
  try {
    return schema.parse(JSON.parse(readFileSync(path, "utf8")));
  } catch {
    return undefined;
  }
}

/** Readers see the old file or the new one, never a part. */
export function writeAtomically(path: string, data: string | Uint8Array): void {
  const temporary = `${path}.${process.pid}.tmp`;
  try {
    writeFileSync(temporary, data);
    renameSync(temporary, path);
  } finally {
    rmSync(temporary, { force: true });
  }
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
