import { expect, test } from "vitest";
import { parseSavedMutants, withSavedMutants } from "../../../../src/mutants/custom/saved-file.js";

const FIRST = { name: "no lock", file: "a.py", old: 'with "lock":\n\tx', new: "" };
const SECOND = { file: "a.py", old: "1", new: "2" };

test("adding keeps comments and line ends, and repeats no mutant", () => {
  const text = `${withSavedMutants("", [FIRST])}# Mine.`.replaceAll("\n", "\r\n");
  const added = withSavedMutants(text, [{ ...FIRST, name: "other" }, SECOND, SECOND]);
  expect(added.startsWith(text)).toBe(true);
  expect(added).not.toMatch(/[^\r]\n/);
  expect(parseSavedMutants(added)).toEqual([FIRST, SECOND]);
});

test("a file whose lines end in a carriage return alone can be added to", () => {
  const text = withSavedMutants("", [FIRST]).replaceAll("\n", "\r");
  expect(parseSavedMutants(withSavedMutants(text, [SECOND]))).toEqual([FIRST, SECOND]);
});

test.each([
  ["version = 2", "newer mutsieve"],
  ["version = 1\n[[mutant]]\nfile = 'a.py'\nold = 'x'", "entry 1: new"],
  ["version = 1\n[[mutants]]", "mutants"],
  ["version =", "not valid TOML"],
])("%j is refused", (text, message) => {
  expect(() => withSavedMutants(text, [SECOND])).toThrow(message);
});
