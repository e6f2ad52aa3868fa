import { expect, test } from "vitest";
import { readProblems } from "../../../src/run/type-checker.js";

const mypy = (severity) => JSON.stringify({ file: "src/a.py", line: 3, message: "No", severity });
const pyright = (severity) => ({
  file: "/copy/src/a.py",
  range: { start: { line: 2 } },
  message: "No",
  severity,
});
const pyrefly = (severity) => ({ path: "src/a.py", line: 3, concise_description: "No", severity });
const ty = (severity) => ({
  location: { path: "src/a.py", positions: { begin: { line: 3 } } },
  description: "No",
  severity,
});

test.each([
  ["mypy", `${mypy("error")}\n${mypy("note")}\n`],
  [
    "pyright",
    JSON.stringify({ generalDiagnostics: [pyright("error"), pyright("warning")] }, null, 2),
  ],
  ["pyrefly", JSON.stringify({ errors: [pyrefly("error"), pyrefly("warn")] }, null, 2)],
  ["ty", JSON.stringify([ty("major"), ty("minor")], null, 2)],
])("%s's errors are read, and its warnings are not", (_, stdout) => {
  expect(readProblems(stdout, 1, "/copy")).toEqual([{ file: "src/a.py", line: 3, message: "No" }]);
});

test("a checker that printed no report, or could not check, has not passed the code", () => {
  expect(readProblems("\n", 0, "/copy")).toEqual([]);
  const failures = [
    ["Success: no issues found\n", 0],
    ["", 1],
    [mypy("error"), 2],
  ];
  for (const [stdout, code] of failures)
    expect(readProblems(stdout, code, "/copy")).toBeUndefined();
});
