import { diffArrays } from "diff";
import type { Range } from "vscode-languageserver";
import type { Mutant } from "../model/mutant.js";
import { SourceText } from "../model/source-text.js";

/** A diff of more lines than this would delay typing, so the whole file then counts as edited. */
const MOST_EDITED_LINES = 1000;

const linesOf = (source: SourceText) => source.lines(1, source.lineCount).split("\n");

/** Finds places of the text that was mutated in the text that the editor has now. */
export class Placement {
  private readonly lines: string[];
  /** For each old line, from 0: where it is now, or where its replacement is. */
  private readonly moves: { line: number; isKept: boolean }[] = [];

  constructor(
    private readonly stored: SourceText,
    text: string,
  ) {
    this.lines = linesOf(new SourceText(text));
    const parts = diffArrays(linesOf(stored), this.lines, { maxEditLength: MOST_EDITED_LINES });
    let next = 0;
    for (const [index, { count, added, removed }] of parts?.entries() ?? []) {
      const following = parts?.[index + 1];
      const lastReplacement = following?.added ? following.count - 1 : 0;
      for (let step = 0; step < count && !added; step++) {
        const line = next + (removed ? Math.min(step, lastReplacement) : step);
        this.moves.push({ line, isKept: !removed });
      }
      if (!removed) next += count;
    }
  }

  /** Whether the old lines `first` to `last` have been changed, or lines put between them. */
  isEdited(first: number, last: number): boolean {
    const moves = this.moves.slice(first - 1, last);
    const top = moves[0]?.line;
    return top === undefined || moves.some(({ line, isKept }, at) => !isKept || line !== top + at);
  }

  /** The code of an old line, without its indentation. */
  lineRange(old: number): Range {
    const line = Math.min(this.moves[old - 1]?.line ?? old - 1, this.lines.length - 1);
    const text = this.lines[line] ?? "";
    return {
      start: { line, character: text.length - text.trimStart().length },
      end: { line, character: text.length },
    };
  }

  /** What a mutant changes on its first line. An insertion or an edited line is marked whole. */
  rangeOf({ line: old, start, end }: Mutant): Range {
    const whole = this.lineRange(old);
    const last = Math.min(end, this.stored.lineEnd(old));
    if (last <= start || this.isEdited(old, old)) return whole;
    const at = (offset: number) => ({
      line: whole.start.line,
      character: offset - this.stored.lineStart(old),
    });
    return { start: at(start), end: at(last) };
  }
}
