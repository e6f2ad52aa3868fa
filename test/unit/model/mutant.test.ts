import { expect, test } from "vitest";
import { identify } from "../../../src/model/mutant.js";
import { SourceText } from "../../../src/model/source-text.js";

test("a fingerprint survives edits to other lines, and tells twins apart", () => {
  const fingerprints = (text) => {
    const patches = [...text.matchAll(/\+/g)].map(({ index }) => ({
      id: "",
      function: "f",
      start: index,
      end: index + 1,
      replacement: "-",
    }));
    return identify("a.py", new SourceText(text), patches).map(({ fingerprint }) => fingerprint);
  };
  expect(fingerprints("x = 1\n  a + b\n  a + b\n")).toEqual(
    fingerprints("y = 2\n\n    a + b\nz\n    a + b\n"),
  );
  expect(new Set(fingerprints("a + b\na + b\na + c\n")).size).toBe(3);
});
