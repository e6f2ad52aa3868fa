import { isUtf8 } from "node:buffer";
import { lstatSync, mkdirSync, readFileSync } from "node:fs";
import { basename, dirname } from "node:path";
import { isWritable } from "../system/faults.js";
import {
  createAtomically,
  decodeText,
  isFile,
  isFolder,
  realPath,
  writeAtomically,
} from "../system/files.js";

const BOM = "\ufeff";

/** Why nothing can be added to a file. It completes "Nothing can be added, as …". */
export class Obstacle extends Error {}

/** What `init` wants in one file. */
export interface Addition {
  /** Absolute. */
  path: string;
  /**
   * The file's text with the addition, which is the same text if it has that already. A missing file
   * has no text. It throws an `Obstacle` rather than lose or alter anything.
   */
  addTo(text: string): string;
  /** Why the user must add it by hand, if that is known without reading the file. */
  obstacle?: string;
}

export interface InitChange {
  path: string;
  action: "create" | "merge" | "keep" | "manual";
  before: string;
  /** The file's new text. For a `manual` change, the text that a new file would hold. */
  after: string;
  reason?: string;
}

/** A file of our own. Once it is there, it is the user's. */
export function wholeFile(path: string, content: string): Addition {
  return { path, addTo: (text) => text || content };
}

/** `path`, or else the nearest thing above it that is there. A link that leads nowhere counts. */
function nearestEntry(path: string): string {
  const parent = dirname(path);
  if (!isFolder(parent)) return nearestEntry(parent);
  return lstatSync(path, { throwIfNoEntry: false }) ? path : parent;
}

export function planChange({ path, addTo, obstacle }: Addition): InitChange {
  try {
    if (obstacle) throw new Obstacle(obstacle);
    const entry = nearestEntry(path);
    if (entry !== path) {
      if (!isFolder(entry)) throw new Obstacle(`${basename(entry)} is not a folder`);
      if (!isWritable(entry)) throw new Obstacle(`the folder ${basename(entry)} is read-only`);
      return { path, action: "create", before: "", after: addTo("") };
    }
    if (!isFile(path)) throw new Obstacle("it is not a file");
    const bytes = readFileSync(path);
    const text = decodeText(bytes);
    const added = addTo(text);
    if (added === text) return { path, action: "keep", before: text, after: text };
    if (!isUtf8(bytes)) throw new Obstacle("it is not saved as UTF-8");
    if (!isWritable(path) || !isWritable(dirname(realPath(path))))
      throw new Obstacle("it or its folder is read-only");
    const mark = bytes.toString().startsWith(BOM) ? BOM : "";
    return { path, action: "merge", before: mark + text, after: mark + added };
  } catch (error) {
    if (!(error instanceof Obstacle)) throw error;
    return { path, action: "manual", before: "", after: addTo(""), reason: error.message };
  }
}

export function writeChange({ path, action, after }: InitChange): void {
  if (action === "merge") writeAtomically(path, after);
  if (action !== "create") return;
  mkdirSync(dirname(path), { recursive: true });
  createAtomically(path, after);
}
