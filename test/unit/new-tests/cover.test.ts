import fc from "fast-check";
import { expect, test } from "vitest";
import { cover } from "../../../src/new-tests/cover.js";

test("the tests that are kept kill all that any test kills, and each adds a kill", () => {
  fc.assert(
    fc.property(fc.array(fc.uniqueArray(fc.nat(12))), (kills) => {
      const credited = [...cover(new Map(kills.map((each, at) => [at, new Set(each)])))];
      expect(credited.flatMap(([, killed]) => killed).sort()).toEqual(
        [...new Set(kills.flat())].sort(),
      );
      for (const [at, killed] of credited) {
        expect(killed).not.toEqual([]);
        expect(kills[at]).toEqual(expect.arrayContaining(killed));
      }
    }),
    { seed: 1 },
  );
});
