import { parsePatch, type StructuredPatchHunk } from "diff";
import { type Patch, patchForLines } from "../../model/patch.js";
import { codeStart, type SourceText } from "../../model/source-text.js";

function hunksOf(diff: string): StructuredPatchHunk[] {
  try {
    return parsePatch(diff)[0]?.hunks ?? [];
  } catch {
    return [];
  }
}

/** One side of a hunk: its context, and the lines with that sign. */
function side({ lines }: StructuredPatchHunk, sign: "-" | "+"): string[] {
  return lines
    .filter((line) => [sign, " ", undefined].includes(line[0]))
    .map((line) => line.slice(1))
    .map((line) => line.slice(codeStart(line)));
}

/** The patch that a unified diff of one change describes, or none if it does not fit the source. */
export function patchFromDiff(source: SourceText, diff: string): Patch | undefined {
  const hunks = hunksOf(diff);
  const first = hunks[0]?.oldStart ?? 0;
  const mutated: string[] = [];
  let next = first;
  for (const hunk of hunks) {
    if (hunk.oldStart > next) mutated.push(source.lines(next, hunk.oldStart - 1));
    next = hunk.oldStart + hunk.oldLines;
    const fits = source.lines(hunk.oldStart, next - 1) === side(hunk, "-").join("\n");
    if (!fits || next - 1 > source.lineCount) return undefined;
    mutated.push(...side(hunk, "+"));
  }
  return next > first ? patchForLines(source, first, next - 1, mutated.join("\n")) : undefined;
}
