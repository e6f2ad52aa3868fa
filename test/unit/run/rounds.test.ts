import { expect, test } from "vitest";
import { rounds } from "../../../src/run/rounds.js";

/** Where each round that ends in time has got to, at 2 s a round and 0.1 s an item. */
function finished(count: number, seconds: number): number[] {
  const ends: number[] = [];
  let left = seconds;
  const pace = { secondsLeft: () => left, secondsEach: 2, least: 4 };
  for (const { length } of rounds(Array.from({ length: count }), pace)) {
    left -= 2 + 0.1 * (length - (ends.at(-1) ?? 0));
    if (left < 0) break;
    ends.push(length);
  }
  return ends;
}

test("ample time takes one round, and enough time two", () => {
  expect(finished(100, 1000)).toEqual([100]);
  expect(finished(100, 60)).toEqual([18, 100]);
});

test("too little time goes on a few rounds that end within it", () => {
  const ends = finished(10_000, 60);
  expect(ends.length).toBeLessThan(8);
  expect(ends.at(-1)).toBeGreaterThan(0.75 * 580);
});
