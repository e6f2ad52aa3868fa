import { expect, test } from "vitest";
import { Timeline } from "../../../src/judge/timeline.js";

const seconds = { "t::a[1]": 1, "t::a[2]": 2 ** -10, "t::b": 2, "t::slow": 4, "t::c": 8 };
const timeline = new Timeline(
  Object.entries(seconds).map(([id, seconds]) => ({ id, file: "t", seconds })),
);

test("an unknown case stands for the last of its function", () => {
  expect(["t::a[1]", "t::a[9]", "t::z"].map((id) => timeline.positionOf(id))).toEqual([
    0,
    1,
    undefined,
  ]);
});

test("a span of time includes both ends", () => {
  expect([timeline.seconds(2, 3), timeline.seconds(3)]).toEqual([6, 12]);
});

test("how far a run must go to get past a failure", () => {
  expect(timeline.endOfFailure({ failed: "t::b", ending: "assertion" })).toBe(2);
  expect(timeline.endOfFailure({ failed: "t", ending: "collection" })).toBe(0);
  expect(timeline.endOfFailure({ failed: "", ending: "session" })).toBeUndefined();
});

test("one fork runs through a quick test, but not a slow one", () => {
  expect([timeline.endOfSegment([0, 2, 4]), timeline.endOfSegment([2, 3, 4])]).toEqual([2, 4]);
});
