import { expect, test } from "vitest";
import { between, figuresOf, without } from "../../../src/new-tests/coverage.js";

const missed = {
  lines: [2, 5, 9],
  branches: [
    [1, 2],
    [5, -1],
  ],
};

test("the percentage is of lines and branches together, and 100 for an empty file", () => {
  const measured = { lines: 6, branches: 2, missedLines: [2], missedBranches: [[1, 2]] };
  expect(figuresOf(measured)).toEqual({
    percent: 75,
    lines: { covered: 5, total: 6 },
    branches: { covered: 1, total: 2 },
  });
  expect(figuresOf({ lines: 0, branches: 0, missedLines: [], missedBranches: [] }).percent).toBe(
    100,
  );
});

test("what a test executes is no longer missed", () => {
  expect(without(missed, { lines: [1, 2], branches: [[1, 2]] })).toEqual({
    lines: [5, 9],
    branches: [[5, -1]],
  });
});

test("a branch belongs to the function that it starts in", () => {
  expect(between(missed, 2, 5)).toEqual({ lines: [2, 5], branches: [[5, -1]] });
});
