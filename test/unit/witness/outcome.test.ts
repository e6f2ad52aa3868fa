import { expect, test } from "vitest";
import { isUnfinished } from "../../../src/model/witness.js";
import { concluded } from "../../../src/witness/outcome.js";

const none = (calls: number, isUnfinished = false) =>
  ({ outcome: "none", calls, wasUnrepeatable: false, isUnfinished }) as const;

test("two finished searches add up their calls", () => {
  const outcome = concluded({ effort: 1, varied: { calls: 5 }, earlier: none(5) }, none(7));
  expect(outcome).toMatchObject({ outcome: "none", calls: 12 });
});

test("a search that ran out of time is not called no difference, and gets more the next time", () => {
  const outcome = concluded({ effort: 3, earlier: none(5, true) }, none(7));
  expect(isUnfinished(outcome)).toBe(true);
  expect(outcome).toMatchObject({ unfinished: { effort: 9, varied: undefined } });
});

test("the tests are not varied again when only the new calls ran out of time", () => {
  const varied = { calls: 5 };
  const outcome = concluded({ effort: 1, varied, earlier: none(5) }, none(7, true));
  expect(outcome).toMatchObject({ unfinished: { effort: 3, varied } });
});
