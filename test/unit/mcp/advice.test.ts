import { expect, test } from "vitest";
import { inToolTerms } from "../../../src/mcp/advice.js";

const PARAMETERS = ["min_score", "all", "venv_path"];

test.each([
  ["List the ids with `mutsieve survivors --all`.", "List the ids with show_survivors."],
  ["Give --min-score, or --venv.", "Give min_score, or venv_path."],
])("%s is put in an agent's terms", (fix, expected) => {
  expect(inToolTerms(fix, PARAMETERS)).toBe(expected);
});

test.each([
  "Pass --skip-failing, or see `mutsieve prepare --help`.",
  "Try `git fetch --all`.",
  "Name it (--venv, or venv_path).",
  "Run `mutsieve run` (the run_mutmut tool) first.",
])("%s stays as it is", (fix) => {
  expect(inToolTerms(fix, PARAMETERS)).toBe(fix);
});
