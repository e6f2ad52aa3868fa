import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { parse, stringify } from "smol-toml";
import { z } from "zod";
import { errorMessage, MutsieveError } from "../../model/errors.js";
import { withPlainNewlines } from "../../model/source-text.js";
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
  const invalid = (problem: string, fix = `Correct ${file} and run again.`) =>
    new MutsieveError(`${file} ${problem}`, fix);
  let table: Record<string, unknown>;
  try {
    table = parse(withPlainNewlines(text));
  } catch (error) {
    throw invalid(`is not valid TOML: ${errorMessage(error).trimEnd()}`);
  }
  if (Object.keys(table).length === 0) return [];
  if (typeof table.version === "number" && table.version > FORMAT)
    throw invalid(`comes from a newer mutsieve (version ${table.version}).`, "Upgrade mutsieve.");
  const parsed = fileSchema.safeParse(table);
  if (parsed.success) return parsed.data.mutant;
  const problems = parsed.error.issues.slice(0, 5).map(({ path, message }) => {
    const place = path.map((key) => (typeof key === "number" ? key + 1 : String(key)));
    return [place.join(" "), message].filter(Boolean).join(": ");
  });
  throw invalid(`cannot be used: ${problems.join("; ")}.`);
}

export function readSavedMutants(root: string): NamedReplacement[] {
  return parseSavedMutants(readText(join(root, SAVED_FILE)) ?? "");
}

/** The file's text with those of `mutants` that it lacks at its end. The rest stays as it is. */
export function withSavedMutants(text: string, mutants: NamedReplacement[]): string {
  const known = parseSavedMutants(text);
  const change = ({ name: _, line: __, ...rest }: NamedReplacement) => rest;
  let added = Object.keys(parse(text)).length === 0 ? OPENING : "";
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
