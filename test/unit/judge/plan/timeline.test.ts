import { expect, test } from "vitest";
import { Timeline } from "../../../../src/judge/plan/timeline.js";

const seconds = { "t::a[1]": 1, "t::a[2]": 2 ** -10, "t::b": 2, "t::slow": 4, "t::c": 8 };
const timeline = new Timeline({
  tests: Object.entries(seconds).map(([id, seconds], at) => ({
    id,
    file: "t",
    seconds,
    setUps: at,
  })),
  opened: ["shop.py", "cart.py"],
});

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

test("each start leads to a goal, and the stop there back to the start", () => {
  const starts = [
    timeline.importOf("shop.py"),
    timeline.importOf("cart.py"),
    timeline.importOf("lazy.py"),
  ];
  starts.push(timeline.startOf(2, true), timeline.startOf(2, false));
  const goals = starts.map((start) => timeline.goalOf(start));
  expect(goals).toEqual([
    { files: ["shop.py"], test: 0 },
    { files: ["cart.py"], test: 0 },
    { test: 0, setUps: 0 },
    { test: 2, setUps: 0 },
    { test: 2, setUps: 2 },
  ]);
  const stops = goals.map(({ files, ...goal }) =>
    files ? { file: files[0], test: -1 } : { ...goal, file: null },
  );
  expect(stops.map((stop) => timeline.startAt(stop))).toEqual(starts);
});
