import { expect, test } from "vitest";
import { groupIntoGaps } from "../../../src/rank/gaps.js";

/** One function. Its only statement of several lines is on 2 and 3. The tests run 7, 9 and 11. */
const owner = { bodyLine: 2, statements: [[2, 3], ...[7, 9, 11].map((line) => [line, line])] };
/** Line 10 is nested in line 9. */
const lines = { lines: (line) => (line === 10 ? "    pass" : "pass") };

function gapsOf(rows, witnesses = {}) {
  const ranked = rows.map(([id, line, tier = "material", status = "survived"]) => ({
    mutant: { id, fingerprint: id, file: "a.py", line, endLine: line, status },
    rank: { tier },
  }));
  const found = Object.entries(witnesses).map(([id, body]) => [
    id,
    { outcome: "found", example: { body } },
  ]);
  return groupIntoGaps(ranked, {
    sources: { functionOf: () => owner, get: () => ({ lines }) },
    coverage: { use: () => ({ lines: { 7: [0], 9: [0], 11: [0] } }) },
    witnesses: new Map(found),
  }).map(({ mutant, others, uncoveredLines = [] }) =>
    [mutant.id, ...others.map(({ id }) => id), ...uncoveredLines].join(" "),
  );
}

test("survivors of one tier in one statement are one gap, which keeps the first one's place", () => {
  const rows = [
    ["a", 3],
    ["b", 4],
    ["c", 2],
    ["d", 2, "cosmetic"],
  ];
  expect(gapsOf(rows)).toEqual(["a c", "b", "d"]);
});

test("survivors with the same witness are one gap, wherever they are", () => {
  const rows = [..."abc"].map((id, index) => [id, 4 + index]);
  expect(gapsOf(rows, { a: "assert f(1)", b: "assert f(2)", c: "assert f(1)" })).toEqual([
    "a c",
    "b",
  ]);
});

test("uncovered statements are one gap, whatever their tier, until a line that a test runs", () => {
  const rows = [
    ["a", 6, "material"],
    ["b", 8, "material"],
    ["c", 3, "cosmetic"],
  ].map((row) => [...row, "noCoverage"]);
  expect(gapsOf(rows)).toEqual(["a c 2 6", "b 8 8"]);
});

test("a guard's material survivors join the uncovered block that is nested in it", () => {
  const rows = [
    ["guard", 9],
    ["before", 11],
    ["nested", 10, "cosmetic", "noCoverage"],
    ["after", 12, "cosmetic", "noCoverage"],
    ["slight", 9, "cosmetic"],
  ];
  expect(gapsOf(rows)).toEqual(["guard nested 10 10", "before", "after 12 12", "slight"]);
});
