import { expect, test } from "vitest";
import { formatScore } from "../../../src/model/score.js";

test("a score with survivors never reads 100%", () => {
  expect([99.99, 100, 57.3, null].map(formatScore)).toEqual(["99.9%", "100.0%", "57.3%", "n/a"]);
});
