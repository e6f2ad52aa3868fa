import { expect, test } from "vitest";
import { confidenceInterval, draw } from "../../../src/model/sample.js";

const POPULATION = Array.from({ length: 200 }, (_, index) => ({
  fingerprint: `f${index}`,
  isKilled: index < 160,
}));

test("a larger sample holds a smaller one, and another seed gives another", () => {
  const small = draw({ size: 10, seed: 1 }, POPULATION);
  expect(small).toHaveLength(10);
  expect(draw({ size: 30, seed: 1 }, POPULATION)).toEqual(expect.arrayContaining(small));
  expect(draw({ size: 10, seed: 2 }, POPULATION)).not.toEqual(small);
  expect(draw({ size: 500, seed: 1 }, POPULATION)).toEqual(POPULATION);
});

test("the interval is Wilson's, and closes as the sample nears the whole", () => {
  const { low, high } = confidenceInterval(8, 10, 0);
  expect([low.toFixed(1), high.toFixed(1)]).toEqual(["49.0", "94.3"]);
  expect(confidenceInterval(8, 10, 1)).toEqual({ low: 80, high: 80 });
  expect(confidenceInterval(10, 10, 0.5).low).toBeLessThan(90);
});

test.each([20, 120])(
  "about 95 in 100 samples of %i have the true score in their interval",
  (size) => {
    const hits = Array.from({ length: 150 }, (_, seed) => {
      const killed = draw({ size, seed }, POPULATION).filter(({ isKilled }) => isKilled).length;
      const { low, high } = confidenceInterval(killed, size, size / POPULATION.length);
      return low <= 80 && 80 <= high;
    }).filter(Boolean);
    expect(hits.length / 150).toBeGreaterThan(0.9);
    expect(hits.length / 150).toBeLessThan(0.99);
  },
);
