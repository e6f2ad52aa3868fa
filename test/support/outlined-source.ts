import type { Mutant } from "../../src/model/mutant.js";
import { SourceText } from "../../src/model/source-text.js";
import type { Source } from "../../src/store/sources.js";

const text = "@cache\ndef f(a=1):\n    if a:\n        g(\n          2)\n    yield 3\n";

/** One function, with the outline that `outline.py` gives it. */
export const SOURCE: Source = {
  ...{ path: "shop.py", digest: "", text, lines: new SourceText(text) },
  outline: {
    ...{ encoding: "utf-8", decoratedClasses: [], outOfReach: [] },
    functions: [
      {
        ...{ name: "f", className: null, decorators: ["cache"], docstringEndLine: null },
        ...{ firstLine: 1, defLine: 2, bodyLine: 3, endLine: 6 },
        statements: [
          [3, 3, 3],
          [4, 5, 4],
          [6, 6, 6],
        ],
      },
    ],
  },
};

/** A mutant that removes this piece of the text. */
export function mutantOf(piece: string): Mutant {
  const start = text.indexOf(piece);
  const { line } = SOURCE.lines.position(start);
  return {
    ...{ id: piece, fingerprint: piece, file: "shop.py", function: "f", replacement: "" },
    ...{ start, end: start + piece.length, line, endLine: line },
  };
}
