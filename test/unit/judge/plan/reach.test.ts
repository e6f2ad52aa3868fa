import { expect, test } from "vitest";
import { Coverage } from "../../../../src/judge/plan/reach.js";
import { type FileUse, unusedFile } from "../../../../src/model/suite.js";
import { mutantOf, SOURCE } from "../../../support/outlined-source.js";
import { suiteOf } from "../../../support/planned-project.js";

const suite = suiteOf(["a", "b", "c"].map((id) => ({ id, file: "t", seconds: 0 })));
const lines = { 3: [0, 1], 4: [1] };

test.each<[string, string, Partial<FileUse>, string, number[]]>([
  ["a later line of a statement", "2", { lines }, "test", [1]],
  ["a statement that nothing runs", "3", { lines }, "never", []],
  ["a yield that nothing runs", "yield", { lines }, "test", [0, 1]],
  ["a default", "1", { lines }, "test", [0, 1]],
  ["a default that is read at import", "1", { signaturesRead: [1] }, "import", []],
  ["a decorator", "cache", { lines }, "import", []],
  ["an inspected function", "3", { inspectors: { 1: [2] } }, "never", [2]],
  ["a compiled function", "3", { bytecodeRead: [1] }, "import", []],
  ["a line that also runs at import", "2", { lines, atImport: [4] }, "import", [1]],
  ["a line that runs at exit", "3", { atExit: [6] }, "exit", []],
  ["a line in a lasting child", "3", { resident: [6], atImport: [6] }, "child", []],
])("%s", (_, piece, use, moment, positions) => {
  const coverage = new Coverage(suite, () => ({ ...unusedFile(), ...use }));
  expect(coverage.reach(mutantOf(piece), SOURCE)).toMatchObject({ moment, positions });
});
