import { readFileSync } from "node:fs";
import { basename, extname } from "node:path";
import { z } from "zod";
import { errorMessage, MutsieveError } from "../../model/errors.js";
import { parseInput } from "../../model/operation.js";
import { decodeText } from "../../system/files.js";
import { type CustomMutant, customMutantSchema } from "./edits.js";
import { parseSavedMutants } from "./saved-file.js";

const FORMS =
  'Give a unified diff, or JSON such as [{"file": "shop.py", "old": "a < b", "new": "a <= b"}].';

/** The mutants in a diff, a JSON file or a file like the saved one. `-` is standard input. */
export function readGivenMutants(path: string): CustomMutant[] {
  const unusable = (problem: string, error: unknown) =>
    new MutsieveError(`${path} ${problem}: ${errorMessage(error)}`, FORMS);
  let text: string;
  try {
    text = decodeText(readFileSync(path === "-" ? 0 : path));
  } catch (error) {
    throw unusable("cannot be read", error);
  }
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
