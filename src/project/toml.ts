import { parse } from "smol-toml";
import type { z } from "zod";
import { errorMessage, MutsieveError } from "../model/errors.js";
import { withPlainNewlines } from "../model/source-text.js";

const PROBLEMS_SHOWN = 5;

export function invalidFile(file: string, problem: string, fix = `Correct ${file} and run again.`) {
  return new MutsieveError(`${file} ${problem}`, fix);
}

/** `file` names the text in messages. */
export function parseToml(text: string, file: string): Record<string, unknown> {
  try {
    return parse(withPlainNewlines(text));
  } catch (error) {
    throw invalidFile(file, `is not valid TOML: ${errorMessage(error).trimEnd()}`);
  }
}

/** Parses one of mutsieve's own files: a version and a list of entries. Undefined if it is empty. */
export function parseVersionedToml<T>(
  text: string,
  file: string,
  version: number,
  schema: z.ZodType<T>,
): T | undefined {
  const table = parseToml(text, file);
  if (Object.keys(table).length === 0) return undefined;
  if (typeof table.version === "number" && table.version > version) {
    throw invalidFile(
      file,
      `comes from a newer mutsieve (version ${table.version}; this one reads ${version}).`,
      "Upgrade mutsieve.",
    );
  }
  const parsed = schema.safeParse(table);
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues.slice(0, PROBLEMS_SHOWN).map(({ path, message }) => {
    const [, entry, key] = path;
    const place = typeof entry === "number" ? [`entry ${entry + 1}`, key] : path;
    return [...place, message].filter(Boolean).join(": ");
  });
  throw invalidFile(file, `cannot be used: ${problems.join("; ")}.`);
}
