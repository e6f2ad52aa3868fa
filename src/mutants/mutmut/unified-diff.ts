import { type Patch, patchForLines } from "../../model/patch.js";
import type { SourceText } from "../../model/source-text.js";

/** The patch that a unified diff of one change describes, or none if it does not fit the source. */
export function patchFromDiff(source: SourceText, diff: string): Patch | undefined {
  const lines = diff.split("\n");
  const start = lines.findIndex((line) => line.startsWith("@@ "));
  let [first, next] = [0, 0];
  const mutated: string[] = [];
  for (const line of start < 0 ? [] : lines.slice(start)) {
    const hunk = /^@@ -(\d+)/.exec(line);
    if (hunk) {
      const at = Number(hunk[1]);
      if (first === 0) first = at;
      else if (at > next) mutated.push(source.lines(next, at - 1));
      next = at;
    } else if (line.startsWith("+")) mutated.push(line.slice(1));
    else if (line !== "") {
      const content = line.slice(1).replace(/^\ufeff/, "");
      if (next > source.lineCount || source.lines(next++) !== content) return undefined;
      if (line.startsWith(" ")) mutated.push(content);
    }
  }
  return first > 0 && next > first
    ? patchForLines(source, first, next - 1, mutated.join("\n"))
    : undefined;
}
