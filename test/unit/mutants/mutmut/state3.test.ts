import fc from "fast-check";
import { expect, test } from "vitest";
import { verdictForExitCode } from "../../../../src/mutants/mutmut/state3.js";
import { SEEDED } from "../../../support/properties.js";

test("only exit code 0 of mutmut 3 is a survivor, and an unknown code is no verdict", () => {
  fc.assert(
    fc.property(
      fc.integer({ min: -64, max: 255 }),
      (code) => (verdictForExitCode(code)?.status === "survived") === (code === 0),
    ),
    SEEDED,
  );
  expect([null, 2, 35, 1, 33, 36].map((code) => verdictForExitCode(code)?.status)).toEqual([
    undefined,
    undefined,
    undefined,
    "killed",
    "noCoverage",
    "timeout",
  ]);
});
