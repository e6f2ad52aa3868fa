import { expect, test } from "vitest";
import { isOtherNameDetected, isRecasing } from "../../../src/rank/ignored-case.js";

const TEXT = `row["due-date"], run("a = 'b'"), row['id']`;

function patch(old: string, replacement: string, status = "survived") {
  const start = TEXT.indexOf(old);
  return { start, end: start + old.length, replacement, status };
}

test("a recasing changes nothing but case", () => {
  expect(isRecasing(TEXT, patch("due", "DUE"))).toBe(true);
  expect(isRecasing(TEXT, patch("due", "XXdueXX"))).toBe(false);
});

test.each([
  ["the same name is replaced and killed", "date", patch("due-date", "other", "killed"), true],
  ["it has single quotes", "id", patch("id", "other", "timeout"), true],
  ["the other name survives too", "date", patch("due-date", "other"), false],
  ["an earlier name is killed", "id", patch("due-date", "other", "killed"), false],
  ["a later name is killed", "date", patch("id", "other", "killed"), false],
  ["only another case is killed", "date", patch("due-date", "Due-Date", "killed"), false],
  ["only an empty name is killed", "date", patch("due-date", "", "killed"), false],
  ["the string is more than a name", "a = ", patch("a = 'b'", "other", "killed"), false],
])("whether another name is detected, if %s", (_, old, other, expected) => {
  expect(isOtherNameDetected(TEXT, patch(old, old.toUpperCase()), [other])).toBe(expected);
});
