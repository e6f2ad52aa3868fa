import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { stringify } from "smol-toml";
import { z } from "zod";
import { parseToml, parseVersionedToml } from "../../project/toml.js";
import { readText, writeAtomically } from "../../system/files.js";
import { type NamedReplacement, namedReplacementSchema } from "./edits.js";

export const SAVED_FILE = "mutsieve-mutants.toml";
const FORMAT = 1;
const OPENING = `# Mutants of your own, which count in every run. \`mutsieve try --save\` adds to them. Commit this file.
version = ${FORMAT}
`;

const fileSchema = z.strictObject({
  version: z.literal(FORMAT, `expected ${FORMAT}`),
  mutant: z.array(namedReplacementSchema).default([]),
});

/** `file` names the text in messages. */
export function parseSavedMutants(text: string, file = SAVED_FILE): NamedReplacement[] {
  return parseVersionedToml(text, file, FORMAT, fileSchema)?.mutant ?? [];
}

export function readSavedMutants(root: string): NamedReplacement[] {
  return parseSavedMutants(readText(join(root, SAVED_FILE)) ?? "");
}

/** The file's text with those of `mutants` that it lacks at its end. The rest stays as it is. */
export function withSavedMutants(text: string, mutants: NamedReplacement[]): string {
  const known = parseSavedMutants(text);
  const change = ({ name: _, line: __, ...rest }: NamedReplacement) => rest;
  let added = Object.keys(parseToml(text, SAVED_FILE)).length === 0 ? OPENING : "";
  for (const mutant of mutants) {
    if (known.some((each) => isDeepStrictEqual(change(each), change(mutant)))) continue;
    known.push(mutant);
    added += `\n${stringify({ mutant: [mutant] }).trimEnd()}\n`;
  }
  const gap = added && text && !text.endsWith("\n") ? "\n" : "";
  const edited = text + (gap + added).replaceAll("\n", text.includes("\r\n") ? "\r\n" : "\n");
  parseSavedMutants(edited); // An inline list cannot be added to.
  return edited;
}

export function saveMutants(root: string, mutants: NamedReplacement[]): void {
  const path = join(root, SAVED_FILE);
  writeAtomically(path, withSavedMutants(readText(path) ?? "", mutants));
}
