import { expect, test } from "vitest";
import { StepQueue } from "../../../../src/judge/execute/step-queue.js";
import { NEW_PROCESS } from "../../../../src/judge/plan/timeline.js";

function drained(queue, place) {
  const names = [];
  for (let step = queue.take(place); step; step = queue.take(step.start)) names.push(step.name);
  return names.join("");
}
const steps = Object.entries({ a: 4, b: NEW_PROCESS, c: -1, d: 4, e: 8 }).map(([name, start]) => ({
  name,
  start,
}));

test("a stream goes back only when nothing lies ahead, and new processes come last", () => {
  expect(drained(new StepQueue(steps), NEW_PROCESS)).toBe("cadeb");
  expect(drained(new StepQueue(steps), 2)).toBe("adecb");
});

test("a new step waits behind those at its start", () => {
  const queue = new StepQueue(steps);
  queue.add({ name: "f", start: 4 });
  expect(drained(queue, 4)).toBe("adfecb");
});
