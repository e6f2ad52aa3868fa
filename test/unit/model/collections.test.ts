import { expect, test } from "vitest";
import { halves } from "../../../src/model/collections.js";

test("the first half takes the odd one, and no half is empty", () => {
  expect([[1, 2, 3], [1], []].map(halves)).toEqual([[[1, 2], [3]], [[1]], []]);
});
