import { type SourceText, withPlainNewlines } from "./source-text.js";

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

function splitsToken(text: string, at: number): boolean {
  const [left, right] = [text[at - 1] ?? "", text[at] ?? ""];
  return [WORD, OPERATOR].some((kind) => kind.test(left) && kind.test(right));
}

/** The smallest patch from `before` to `after` that cuts no word, number or operator in two. */
export function smallestPatch(before: string, after: string): Patch {
  const shorter = Math.min(before.length, after.length);
  let head = 0;
  while (head < shorter && before[head] === after[head]) head++;
  let tail = 0;
  while (tail < shorter - head && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  while (head > 0 && (splitsToken(before, head) || splitsToken(after, head))) head--;
  const splitsAtTail = () => [before, after].some((text) => splitsToken(text, text.length - tail));
  while (tail > 0 && splitsAtTail()) tail--;
  return {
    start: head,
    end: before.length - tail,
    replacement: after.slice(head, after.length - tail),
  };
}

/** The patch to a file that turns its lines `first` to `last` into `mutated`. */
export function patchForLines(
  source: SourceText,
  first: number,
  last: number,
  mutated: string,
): Patch {
  const original = source.lines(first, last);
  const { start, end, replacement } = smallestPatch(original, mutated);
  const inFile = (offset: number) => {
    const above = original.slice(0, offset).split("\n");
    return source.lineStart(first + above.length - 1) + (above.at(-1)?.length ?? 0);
  };
  return {
    start: inFile(start),
    end: inFile(end),
    replacement: replacement.replaceAll("\n", source.newline),
  };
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
