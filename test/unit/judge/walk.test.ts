import { expect, test } from "vitest";
import { StepQueue, walk } from "../../../src/judge/walk.js";

const poolOf = (...workers: number[][]) => ({ context: {}, workers: () => workers }) as never;
const steps = (...positions: number[]) => positions.map((position) => ({ position }));

test("steps leave by position, and then in the order in which they came", () => {
  const queue = new StepQueue([
    { position: 2, id: "a" },
    { position: -1, id: "b" },
    { position: 2, id: "c" },
  ]);
  queue.add({ position: 2, id: "d" });
  expect([0, 0, 2, 0, -1].map((from) => queue.take(from)?.id)).toEqual([
    "a",
    "c",
    "d",
    undefined,
    "b",
  ]);
});

test("every step is done once, and no worker goes back", async () => {
  const workers: number[][] = [[], []];
  await walk(poolOf(...workers), steps(5, 0, 3, 9), async (worker, { position }) => {
    (worker as unknown as number[]).push(position);
    return position === 0 ? steps(1) : [];
  });
  expect(workers.flat().sort()).toEqual([0, 1, 3, 5, 9]);
  expect(workers).toEqual(workers.map((each) => each.toSorted()));
});

test("a failure ends the walk", async () => {
  const begun = [];
  const walking = walk(poolOf([], []), steps(0, 1, 2, 3), async (_, { position }) => {
    begun.push(position);
    throw new Error("broken");
  });
  await expect(walking).rejects.toThrow("broken");
  expect(begun).toEqual([0, 1]);
});
