import fc from "fast-check";
import { expect, test } from "vitest";
import { globMatcher } from "../../../src/model/glob.js";
import { askPython, SEEDED, textOf } from "../../support/properties.js";

test("patterns match as Python's fnmatch does", () => {
  const cases = fc.sample(
    fc.tuple(
      textOf("a", "b", "/", ".", "("),
      fc.string({
        unit: fc.constantFrom("a", "/", ".", "(", "*", "?", "[ab]", "[!a]"),
        maxLength: 5,
      }),
    ),
    { ...SEEDED, numRuns: 2000 },
  );
  expect(cases.map(([text, pattern]) => globMatcher([pattern])(text))).toEqual(
    askPython("fnmatch.fnmatchcase(a, b)", cases),
  );
});
