import fc from "fast-check";
import { expect, test } from "vitest";
import { applyPatch, patchForLines, smallestPatch } from "../../../src/model/patch.js";
import { SourceText } from "../../../src/model/source-text.js";
import { line, lines, SEEDED } from "../../support/properties.js";

test("a patch turns the one text into the other, and splits no character", () => {
  fc.assert(
    fc.property(line, line, (before, after) => {
      const patch = smallestPatch(before, after);
      expect(applyPatch(before, patch)).toBe(after);
      expect(
        patch.replacement.isWellFormed() && before.slice(patch.start, patch.end).isWellFormed(),
      ).toBe(true);
    }),
    SEEDED,
  );
});

test.each([
  ["a >= b", "a > b", ">=", ">"],
  ["x = 1024", "x = 1025", "1024", "1025"],
  ["f(a, b)", "f(a, None)", "b", "None"],
  ["if not a:", "if a:", "not ", ""],
])("the patch from %s to %s covers whole tokens", (before, after, removed, replacement) => {
  const patch = smallestPatch(before, after);
  expect([before.slice(patch.start, patch.end), patch.replacement]).toEqual([removed, replacement]);
});

test("a patch to some lines keeps the file's line ends and byte-order mark", () => {
  fc.assert(
    fc.property(
      lines,
      lines,
      lines,
      fc.constantFrom("\n", "\r\n", "\r"),
      fc.constantFrom("", "\ufeff"),
      (original, mutated, rest, newline, mark) => {
        const source = new SourceText(mark + [...original, ...rest].join(newline));
        const patch = patchForLines(source, 1, original.length, mutated.join("\n"));
        expect(applyPatch(source.text, patch)).toBe(mark + [...mutated, ...rest].join(newline));
        expect(source.offset(source.position(patch.start))).toBe(patch.start);
      },
    ),
    SEEDED,
  );
});
