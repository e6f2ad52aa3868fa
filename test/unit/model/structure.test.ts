import { expect, test } from "vitest";
import { NO_STRUCTURE } from "../../../src/judge/edits.js";
import { functionNameAt } from "../../../src/model/structure.js";

test("a line belongs to the function around it, or to none", () => {
  const functions = [
    ["a", 2, 3],
    ["b", 4, 4],
    ["c", 6, 7],
  ].map(([name, firstLine, endLine]: [string, number, number]) => ({
    name,
    firstLine,
    endLine,
    digest: "",
  }));
  const names = [1, 2, 3, 4, 5, 6, 7, 8].map((line) =>
    functionNameAt({ ...NO_STRUCTURE, functions }, line),
  );
  expect(names).toEqual(["", "a", "a", "b", "", "c", "c", ""]);
  expect(functionNameAt(undefined, 1)).toBe("");
});
