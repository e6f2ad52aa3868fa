import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { stringify } from "smol-toml";
import { z } from "zod";
import type { Acceptance } from "../model/acceptance.js";
import { withPlainNewlines } from "../model/source-text.js";
import { readText, writeAtomically } from "../system/files.js";
import { invalidFile, parseToml, parseVersionedToml } from "./toml.js";

export const ACCEPTED_FILE = "mutsieve-accepted.toml";
const FORMAT = 1;

const OPENING = `# Survivors that are not worth a test, recorded by \`mutsieve accept\`. Commit this file.
# An entry expires when the lines that its mutant changes are edited.
version = ${FORMAT}
`;
const ENTRY_START = /^(?=[ \t]*\[\[[ \t]*accepted[ \t]*\]\])/m;

const fileSchema = z.strictObject({
  version: z.literal(FORMAT, `expected ${FORMAT}`),
  accepted: z
    .array(
      z.object({
        id: z.string().optional(),
        file: z.string().optional(),
        change: z.array(z.string()).optional(),
        reason: z.string("a reason is needed").trim().min(1, "a reason is needed"),
        fingerprint: z
          .string("a fingerprint is needed")
          .trim()
          .toLowerCase()
          .regex(/^[0-9a-f]{16}$/, "expected the 16 characters that `mutsieve accept` wrote"),
      }),
    )
    .default([]),
});

export function parseAcceptances(text: string): Acceptance[] {
  const entries = parseVersionedToml(text, ACCEPTED_FILE, FORMAT, fileSchema)?.accepted ?? [];
  return entries.map((entry) => ({ ...entry, change: entry.change?.join("\n") }));
}

function entryText({ id, file, change, reason, fingerprint }: Acceptance): string {
  const line = (value: string) => `  ${stringify({ _: value }).trimEnd().slice("_ = ".length)},\n`;
  return [
    "[[accepted]]\n",
    stringify({ id, file }).trimStart(),
    change === undefined ? "" : `change = [\n${change.split("\n").map(line).join("")}]\n`,
    stringify({ reason, fingerprint }),
  ].join("");
}

/** The comments that close one entry's text introduce the next entry. */
function closingComments(entry: string): string {
  const lines = entry.split("\n");
  return lines.slice(lines.findLastIndex((line) => !/^\s*(#|$)/.test(line)) + 1).join("\n");
}

/** The file's text without `removed`, and with each of `added` in its old place or at the end. */
export function editedAcceptances(
  text: string,
  added: readonly Acceptance[],
  removed: readonly string[],
): string {
  const plain = withPlainNewlines(text).replace(/(?<=[^\n])$/, "\n");
  const before = parseAcceptances(plain);
  const find = (among: readonly Acceptance[], { fingerprint }: Acceptance) =>
    among.find((each) => each.fingerprint === fingerprint);
  const after = before.map((entry) =>
    removed.includes(entry.fingerprint) ? undefined : (find(added, entry) ?? entry),
  );
  const appended = added.filter((entry) => !find(before, entry));
  const [head = "", ...entries] = plain.split(ENTRY_START);
  const kept = entries.map((written, index) => {
    const entry = after[index];
    if (entry === before[index]) return written;
    const closing = closingComments(written);
    return entry ? entryText(entry) + closing : closing.replace(/^\n+/, "");
  });
  const isNew = Object.keys(parseToml(plain, ACCEPTED_FILE)).length === 0;
  const parts = [head + (isNew ? OPENING : kept.join("")), ...appended.map(entryText)];
  const edited = `${parts.map((part) => part.trimEnd()).join("\n\n")}\n`;
  const expected = [...after.flatMap((entry) => entry ?? []), ...appended];
  if (!holdsExactly(edited, expected)) {
    throw invalidFile(
      ACCEPTED_FILE,
      "is laid out in a way that mutsieve cannot edit, and was left as it is.",
      "Give each entry its own [[accepted]] heading, or edit the file by hand.",
    );
  }
  return text.includes("\r\n") ? edited.replaceAll("\n", "\r\n") : edited;
}

function holdsExactly(text: string, expected: readonly Acceptance[]): boolean {
  const essentials = ({ fingerprint, reason }: Acceptance) => [fingerprint, reason];
  try {
    return isDeepStrictEqual(parseAcceptances(text).map(essentials), expected.map(essentials));
  } catch {
    return false;
  }
}

export function readAcceptances(root: string): Acceptance[] {
  return parseAcceptances(readText(join(root, ACCEPTED_FILE)) ?? "");
}

/** Comments, line ends and the other entries stay as they are. */
export function changeAcceptances(
  root: string,
  added: readonly Acceptance[],
  removed: readonly string[],
): void {
  const path = join(root, ACCEPTED_FILE);
  const edited = editedAcceptances(readText(path) ?? "", added, removed);
  writeAtomically(path, edited);
}
