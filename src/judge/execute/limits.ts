import type { Suite } from "../../model/suite.js";
import type { ProjectFiles } from "../../project/project.js";
import type { Limits } from "./protocol.js";

const DEFAULT = { multiplier: 10, constantSeconds: 3, spareBytes: 2 ** 31 };
/** mutmut's limit is (time + constant) × multiplier. */
const MUTMUT_DEFAULT = { multiplier: 15, constantSeconds: 1 };
/** Below this, tests share one limit, which keeps each request small. */
const QUICK_TEST_SECONDS = 0.05;
/** A mutant can move work that leaves something behind, such as a slow import, to another test. */
const MOVED_WORK_FACTOR = 2;

/** `slowdown` widens the time limits on a machine that has become slower than it was. */
export function limitsFor(
  { settings, mutmutSettings }: ProjectFiles,
  suite: Pick<Suite, "tests" | "collectSeconds" | "peakBytes">,
  slowdown = 1,
): Limits {
  const { timeoutMultiplier, timeoutConstant } = mutmutSettings;
  const followsMutmut = (timeoutMultiplier ?? timeoutConstant) !== undefined;
  const mutmut = { ...MUTMUT_DEFAULT, ...(timeoutMultiplier && { multiplier: timeoutMultiplier }) };
  const usual = followsMutmut
    ? {
        ...mutmut,
        constantSeconds: (timeoutConstant ?? mutmut.constantSeconds) * mutmut.multiplier,
      }
    : DEFAULT;
  const multiplier = settings.timeout_multiplier ?? usual.multiplier;
  const constant = settings.timeout_constant ?? usual.constantSeconds;
  const slowest = suite.tests.reduce((most, { seconds }) => Math.max(most, seconds), 0);
  const limit = (seconds: number) =>
    slowdown * (constant + multiplier * seconds + MOVED_WORK_FACTOR * slowest);
  const slow = suite.tests.filter(({ seconds }) => seconds > QUICK_TEST_SECONDS);
  return {
    collectSeconds: limit(suite.collectSeconds),
    testSeconds: limit(QUICK_TEST_SECONDS),
    slowTests: Object.fromEntries(slow.map(({ id, seconds }) => [id, limit(seconds)])),
    memoryBytes: settings.memory_limit_mb
      ? settings.memory_limit_mb * 2 ** 20
      : 2 * suite.peakBytes + DEFAULT.spareBytes,
  };
}
