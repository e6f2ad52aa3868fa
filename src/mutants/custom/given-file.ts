import { createReadStream } from "node:fs";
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

/** Stops once it is past the limit, since a pipe may have no end. */
async function readStart(path: string): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of path === "-" ? process.stdin : createReadStream(path)) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > MOST_BYTES) break;
  }
  return Buffer.concat(chunks);
}

/** The mutants in a diff, a JSON file or a file like the saved one. `-` is standard input. */
export async function readGivenMutants(path: string): Promise<CustomMutant[]> {
  const unusable = (problem: string, error: unknown) =>
    new MutsieveError(`${path} ${problem}: ${errorMessage(error)}`, FORMS);
  const bytes = await readStart(path).catch((error) => {
    throw unusable("cannot be read", error);
  });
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
