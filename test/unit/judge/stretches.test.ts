import { expect, test } from "vitest";
import { Stretches } from "../../../src/judge/stretches.js";

test("a stretch ends at a test that is not independent", () => {
  const stretches = new Stretches([1, 2, 3, 5]);
  expect([0, 1, 3, 4, 5, 6].map((position) => stretches.around(position))).toEqual([
    undefined,
    [1, 3],
    [1, 3],
    undefined,
    [5, 5],
    undefined,
  ]);
});
