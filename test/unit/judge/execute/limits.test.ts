import { expect, test } from "vitest";
import { limitsFor } from "../../../../src/judge/execute/limits.js";

test.each([
  ["the default", {}, {}, 3 + 10 * 2],
  [
    "mutsieve's settings",
    { timeout_constant: 1, timeout_multiplier: 4 },
    { timeoutConstant: 9 },
    1 + 4 * 2,
  ],
  ["mutmut's settings", {}, { timeoutConstant: 2, timeoutMultiplier: 5 }, (2 + 2) * 5],
  ["mutmut's constant, with its own multiplier", {}, { timeoutConstant: 0.5 }, (2 + 0.5) * 15],
  ["mutmut's multiplier, with its own constant", {}, { timeoutMultiplier: 4 }, (2 + 1) * 4],
])("the limit on a collection of two seconds, by %s", (_, settings, mutmutSettings, seconds) => {
  const suite = { tests: [], collectSeconds: 2, peakBytes: 0 };
  expect(limitsFor({ settings, mutmutSettings }, suite).collectSeconds).toBe(seconds);
});
