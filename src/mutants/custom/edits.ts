// The forms in which a user gives a mutant, each turned into edits of whole files.
import {
  type ApplyPatchOptions,
  applyPatch,
  parsePatch,
  reversePatch,
  type StructuredPatch,
} from "diff";
import { z } from "zod";
import { errorMessage, MutsieveError } from "../../model/errors.js";
import { type Patch, patchedLines } from "../../model/patch.js";
import { SourceText, withPlainNewlines } from "../../model/source-text.js";
import { listed, shortened } from "../../model/wording.js";

const NO_FILE = "/dev/null";
/** What git puts before the paths in a diff. */
const PREFIX = /^[abciw]\//;
/** Fitting a diff takes time that grows with its size times the file's. */
const MOST_CHARACTERS = 1 << 20;
/** What `diff -r` and git say in place of hunks. The parser passes over these lines. */
const NOT_SHOWN =
  /^(?:GIT binary patch|(?:Binary files|Files|Symbolic links) .+ differ|Only in .+: .+|Submodule .+ \w+\.\.+\w+.*)$/m;
const ORDINARY_MODE = /^100/;

export const replacementSchema = z.strictObject({
  file: z.string().min(1).describe("Relative to the project."),
  old: z.string().min(1).describe("Text that stands once in the file."),
  new: z.string().describe("What takes its place."),
  line: z.int().min(1).optional().describe("A line of `old`, if that stands more than once."),
});
export type Replacement = z.infer<typeof replacementSchema>;

const name = z.string().optional().describe("The bug that it stands for.");
export const namedReplacementSchema = replacementSchema.extend({ name });
export type NamedReplacement = z.infer<typeof namedReplacementSchema>;

/** The forms that are allowed, and what is wrong with the one that the input comes nearest to. */
function formProblem({ errors }: z.core.$ZodRawIssue<z.core.$ZodIssueInvalidUnion>): string {
  const [nearest = []] = errors.toSorted((a, b) => a.length - b.length);
  const fields = nearest.map(({ path, message }) => [...path, message].join(": "));
  return `expected {file, old, new}, {edits: [{file, old, new}]} or {diff}, each with an optional name (${fields.join("; ")})`;
}

export const customMutantSchema = z.union(
  [
    namedReplacementSchema,
    z.strictObject({ name, edits: z.array(replacementSchema).min(1) }),
    z.strictObject({ name, diff: z.string().min(1).describe("A unified diff.") }),
  ],
  { error: formProblem },
);
export type CustomMutant = z.infer<typeof customMutantSchema>;

export interface CustomEdit {
  /** What the user may mean by the file's name, the likeliest first. */
  paths: string[];
  createsFile?: boolean;
  /** Edits a text with plain newlines. Throws a `MutsieveError` if the edit does not fit. */
  apply(text: string): string;
}

function offsetsOf(part: string, text: string): number[] {
  const offsets = [];
  for (let at = text.indexOf(part); at >= 0; at = text.indexOf(part, at + 1)) offsets.push(at);
  return offsets;
}

function missing(file: string, old: string, text: string): MutsieveError {
  const squeezed = (each: string) => each.normalize().replace(/\s+/g, "");
  const isSpacing = squeezed(old) !== "" && squeezed(text).includes(squeezed(old));
  return new MutsieveError(
    `${file} does not hold ${JSON.stringify(shortened(old, 80))}.`,
    isSpacing
      ? "It does with other spaces, line breaks or forms of accents. Copy the text exactly."
      : "Copy the old text from the file as it is now.",
  );
}

function replaced({ file, line, ...texts }: Replacement, text: string): string {
  const old = withPlainNewlines(texts.old);
  const source = new SourceText(text);
  const lineAt = (offset: number) => source.position(offset).line;
  const all = offsetsOf(old, text);
  const isOnLine = (at: number) =>
    line && lineAt(at) <= line && line <= lineAt(at + old.length - 1);
  const [at, ...others] = all.length > 1 ? all.filter(isOnLine) : all;
  if (all.length === 0) throw missing(file, old, text);
  if (at === undefined || others.length > 0) {
    throw new MutsieveError(
      `${file} holds ${JSON.stringify(shortened(old, 80))} ${all.length} times, on lines ${listed(all.map((each) => String(lineAt(each))))}.`,
      "Give more of the text around it, or one of those lines as `line`.",
    );
  }
  return text.slice(0, at) + withPlainNewlines(texts.new) + text.slice(at + old.length);
}

/** Editors and chats add and strip spaces at the ends of lines. */
const LOOSE_ENDS: ApplyPatchOptions = {
  compareLine: (_number, line, _operation, expected) => line?.trimEnd() === expected.trimEnd(),
};

/** What a part of a diff does besides editing or adding lines of text. */
function otherEffect(patch: StructuredPatch): string | undefined {
  const { hunks, oldMode, newMode } = patch;
  const [from, to] = [patch.oldFileName, patch.newFileName].map((each) =>
    each?.replace(PREFIX, ""),
  );
  if (patch.isDelete || to === NO_FILE) return `deletes ${from}`;
  if (patch.isRename) return `renames ${from} to ${to}`;
  if (patch.isCopy) return `copies ${from} to ${to}`;
  if (patch.isBinary) return `changes the binary file ${to}`;
  if (oldMode !== undefined && oldMode !== newMode) return `changes the mode of ${to}`;
  if (newMode !== undefined && !ORDINARY_MODE.test(newMode)) return `adds ${to} as a link`;
  return patch.isCreate && hunks.length === 0 ? `adds the empty file ${to}` : undefined;
}

function parseDiff(diff: string): StructuredPatch[] {
  const fix = "Make it with `git diff` or `diff -u`, or give the file, the old text and the new.";
  const plain = withPlainNewlines(diff).replace(/(?<=^|\n[-+ ])\ufeff/g, "");
  let patches: StructuredPatch[];
  try {
    // An empty line is context inside a hunk, and is passed over after one.
    patches = parsePatch(plain.replace(/^[ \t]+$/gm, ""));
  } catch (error) {
    throw new MutsieveError(`The diff is damaged: ${errorMessage(error).replace(/\.$/, "")}.`, fix);
  }
  // Judging the rest alone would give the verdict of another change.
  const notShown = NOT_SHOWN.exec(plain)?.[0];
  const effect =
    patches.map(otherEffect).find(Boolean) ??
    (notShown && `has a change with no lines (${shortened(notShown, 200)})`);
  if (effect) {
    throw new MutsieveError(
      `The diff ${effect}, which a mutant cannot do.`,
      "Give a diff that only changes the lines of text files. To remove a file, empty it.",
    );
  }
  const withHunks = patches.filter(({ hunks }) => hunks.length > 0);
  if (withHunks.length > 0 && withHunks.every(({ newFileName }) => newFileName)) return withHunks;
  throw new MutsieveError("This is not a unified diff with `---`, `+++` and `@@` lines.", fix);
}

function diffEdit(patch: StructuredPatch): CustomEdit {
  const { oldFileName = "", newFileName = "" } = patch;
  const names = [newFileName, oldFileName].filter((each) => each !== NO_FILE);
  const paths = [...names.map((each) => each.replace(PREFIX, "")), ...names];
  return {
    paths,
    createsFile: oldFileName === NO_FILE,
    apply(text) {
      const patched = applyPatch(text, patch, LOOSE_ENDS);
      if (patched !== false) return patched;
      throw new MutsieveError(
        `The diff does not fit ${paths[0]} as it is now.`,
        applyPatch(text, reversePatch(patch), LOOSE_ENDS) === false
          ? "Make it again from the current file."
          : "The file already has this change. Undo it there, or reverse the diff.",
      );
    },
  };
}

export function editsOf(mutant: CustomMutant): CustomEdit[] {
  if (JSON.stringify(mutant).length > MOST_CHARACTERS) {
    throw new MutsieveError(
      `The mutant is larger than ${MOST_CHARACTERS >> 20} MB.`,
      "Give only the lines that change.",
    );
  }
  if ("diff" in mutant) return parseDiff(mutant.diff).map(diffEdit);
  return ("edits" in mutant ? mutant.edits : [mutant]).map((each) => ({
    paths: [each.file],
    apply: (text) => replaced(each, text),
  }));
}

/** The shortest replacement of whole lines that has the patch's effect, and fits in one place. */
export function asReplacement(file: string, source: SourceText, patch: Patch): Replacement {
  const text = source.lines(1, source.lineCount);
  let [first, last] = [source.position(patch.start).line, source.position(patch.end).line];
  const isUnique = (part: string) => text.indexOf(part) === text.lastIndexOf(part);
  while (!isUnique(source.lines(first, last)))
    [first, last] = [Math.max(1, first - 1), Math.min(source.lineCount, last + 1)];
  return { file, old: source.lines(first, last), new: patchedLines(source, patch, first, last) };
}
