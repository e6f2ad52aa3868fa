import { closeSync, openSync, readSync } from "node:fs";
import { basename, extname } from "node:path";
import { z } from "zod";
import { errorMessage, MutsieveError } from "../../model/errors.js";
import { parseInput } from "../../model/operation.js";
import { decodeText } from "../../system/files.js";
import { type CustomMutant, customMutantSchema } from "./edits.js";
import { parseSavedMutants } from "./saved-file.js";

const FORMS =
  'Give a unified diff, or JSON such as [{"file": "shop.py", "old": "a < b", "new": "a <= b"}].';

const MOST_BYTES = 4 << 20;

/** Reads one byte past the limit at most, since a pipe may have no end. */
function readStart(path: string): Buffer {
  const descriptor = path === "-" ? 0 : openSync(path, "r");
  try {
    const bytes = Buffer.alloc(MOST_BYTES + 1);
    for (let size = 0; ; ) {
      const count = readSync(descriptor, bytes, size, bytes.length - size, null);
      if (count === 0) return bytes.subarray(0, size);
      size += count;
    }
  } finally {
    if (descriptor !== 0) closeSync(descriptor);
  }
}

/** The mutants in a diff, a JSON file or a file like the saved one. `-` is standard input. */
export function readGivenMutants(path: string): CustomMutant[] {
  const unusable = (problem: string, error: unknown) =>
    new MutsieveError(`${path} ${problem}: ${errorMessage(error)}`, FORMS);
  let bytes: Buffer;
  try {
    bytes = readStart(path);
  } catch (error) {
    throw unusable("cannot be read", error);
  }
  if (bytes.length > MOST_BYTES) {
    throw new MutsieveError(
      `${path === "-" ? "The standard input" : path} is larger than ${MOST_BYTES >> 20} MB.`,
      "Give only the lines that change, and fewer mutants at once.",
    );
  }
  const text = decodeText(bytes);
  const extension = extname(path).toLowerCase();
  if (extension === ".toml") return parseSavedMutants(text, path);
  if (extension !== ".json" && !/^\s*[[{]/.test(text))
    return [{ name: path === "-" ? undefined : basename(path), diff: text || "\n" }];
  let data: unknown;
  try {
    data = JSON.parse(text);
  } catch (error) {
    throw unusable("is not valid JSON", error);
  }
  return parseInput(z.array(customMutantSchema), [data].flat());
}
