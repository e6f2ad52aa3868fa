import fc from "fast-check";
import { expect, test } from "vitest";
import { applyPatch } from "../../../../src/model/patch.js";
import { SourceText } from "../../../../src/model/source-text.js";
import { patchFromDiff } from "../../../../src/mutants/mutmut/unified-diff.js";
import { askPython, line, lines, SEEDED } from "../../../support/properties.js";

test("a diff as mutmut 2 prints it gives back the mutated file", () => {
  const pairs = fc
    .sample(fc.tuple(lines, fc.nat(13), fc.nat(13), line, line), SEEDED)
    .map(([before, first, second, one, other]) => {
      const after = before
        .with(first % before.length, `${one}!`)
        .with(second % before.length, `${other}!`);
      return [before, after];
    });
  const diffs = askPython('"\\n".join(difflib.unified_diff(a, b, "f", "f", lineterm=""))', pairs);
  for (const [index, [before, after]] of pairs.entries()) {
    const source = new SourceText(before.join("\n"));
    expect(applyPatch(source.text, patchFromDiff(source, diffs[index]))).toBe(after.join("\n"));
    expect(patchFromDiff(new SourceText("other"), diffs[index])).toBeUndefined();
  }
});
