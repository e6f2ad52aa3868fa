import { SourceText, withPlainNewlines } from "./source-text.js";

/** Replaces the UTF-16 range from `start` up to `end` of a file's text. */
export interface Patch {
  start: number;
  end: number;
  replacement: string;
}

export function applyPatch(text: string, { start, end, replacement }: Patch): string {
  return text.slice(0, start) + replacement + text.slice(end);
}

/** The patches must not overlap. */
export function applyPatches(text: string, patches: readonly Patch[]): string {
  let end = 0;
  const parts = patches
    .toSorted((a, b) => a.start - b.start)
    .map((patch) => {
      const kept = text.slice(end, patch.start);
      end = patch.end;
      return kept + patch.replacement;
    });
  return parts.join("") + text.slice(end);
}

const WORD = /[\p{L}\p{N}\p{M}_\ud800-\udfff]/u;
const OPERATOR = /[-+*/%<>=!&|^~@]/;

function splitsToken(left = "", right = ""): boolean {
  return [WORD, OPERATOR].some((kind) => kind.test(left) && kind.test(right));
}

/** The smallest patch with the same result. It reads only the text near the change. */
function narrowed(before: string, { start, end, replacement }: Patch): Patch {
  const growth = replacement.length - (end - start);
  const length = before.length + growth;
  const after = (at: number) =>
    at < start ? before[at] : (replacement[at - start] ?? before[at - growth]);
  const shorter = Math.min(before.length, length);
  let head = start;
  while (head < shorter && before[head] === after(head)) head++;
  let tail = Math.min(before.length - end, shorter - head);
  while (tail < shorter - head && before.at(-1 - tail) === after(length - 1 - tail)) tail++;
  const splitsAt = (inBefore: number, inAfter: number) =>
    splitsToken(before[inBefore - 1], before[inBefore]) ||
    splitsToken(after(inAfter - 1), after(inAfter));
  while (head > 0 && splitsAt(head, head)) head--;
  while (tail > 0 && splitsAt(before.length - tail, length - tail)) tail--;
  const kept = Array.from({ length: length - tail - head }, (_, index) => after(head + index));
  return { start: head, end: before.length - tail, replacement: kept.join("") };
}

/** The smallest patch from `before` to `after` that cuts no word, number or operator in two. */
export function smallestPatch(before: string, after: string): Patch {
  return narrowed(before, { start: 0, end: before.length, replacement: after });
}

/** Turns patches to `source.lines(first, last)` into the smallest patches to the file. */
export function patchesInFile(
  source: SourceText,
  first: number,
  last: number,
): (patch: Patch) => Patch {
  const lines = new SourceText(source.lines(first, last));
  const { newline } = source;
  const inFile = (offset: number) => {
    const { line, column } = lines.position(offset);
    return source.lineStart(first + line - 1) + column - 1;
  };
  return (patch) => {
    const { start, end, replacement } = narrowed(lines.text, patch);
    return {
      start: inFile(start),
      end: inFile(end),
      replacement: replacement.replaceAll("\n", newline),
    };
  };
}

/** The patch to a file that turns its lines `first` to `last` into `mutated`. */
export function patchForLines(
  source: SourceText,
  first: number,
  last: number,
  mutated: string,
): Patch {
  const end = source.lines(first, last).length;
  return patchesInFile(source, first, last)({ start: 0, end, replacement: mutated });
}

/** Lines `first` to `last` with the patch applied. They must contain it. */
export function patchedLines(
  source: SourceText,
  patch: Patch,
  first: number,
  last: number,
): string {
  const before = source.text.slice(source.lineStart(first), patch.start);
  const after = source.text.slice(patch.end, source.lineEnd(last));
  return withPlainNewlines(before + patch.replacement + after);
}

/** The whole lines that a patch touches, before and after it. */
export function changedLines(source: SourceText, patch: Patch): { before: string; after: string } {
  const [first, last] = [source.position(patch.start).line, source.position(patch.end).line];
  return { before: source.lines(first, last), after: patchedLines(source, patch, first, last) };
}

/** The changed lines, as `-` and `+` lines without their common indentation. */
export function patchDiff(source: SourceText, patch: Patch): string {
  const { before, after } = changedLines(source, patch);
  const [removed, added] = [before.split("\n"), after.split("\n")];
  while (removed.length > 1 && added.length > 0 && removed.at(-1) === added.at(-1)) {
    removed.pop();
    added.pop();
  }
  const indents = [...removed, ...added]
    .filter((line) => line.trim())
    .map((line) => line.search(/\S/));
  const indent = Math.min(...indents);
  const marked = (mark: string, lines: string[]) =>
    lines.map((line) => `${mark} ${line.slice(indent)}`.trimEnd());
  return [...marked("-", removed), ...marked("+", added)].join("\n");
}
