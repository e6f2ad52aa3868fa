import { expect, test } from "vitest";
import { changedSinceLeftovers } from "../../../../src/mutants/mutmut/leftovers-age.js";
import { readProjectFiles } from "../../../../src/project/project.js";
import { modifiedAt } from "../../../../src/system/files.js";
import { Project } from "../../../support/project.js";

const [SOURCE, TEST] = ["def f():\n    return 1\n", "def test_f():\n    assert f()\n"];
const OWN = { "a.py": SOURCE, "tests/test_a.py": TEST, "tests/test_b.py": TEST };
const STATE = {
  2: { ".mutmut-cache": "" },
  3: {
    "mutants/a.py": SOURCE.replace("f(", "x_f__mutmut_orig("),
    "mutants/tests/test_a.py": TEST,
    "mutants/tests/test_b.py": TEST,
    "mutants/a.py.meta": "{}",
  },
};

/** Waits until the file system's clock has moved on. */
function tick(project) {
  const now = () => {
    project.write({ ".mutsieve/clock": "" });
    return modifiedAt(project.path(".mutsieve/clock"));
  };
  for (const start = now(); now() === start; );
}

/** What counts as changed after these writes, in their order. */
function changedAfter(major, ...steps) {
  const project = new Project(OWN);
  for (const files of steps) {
    tick(project);
    project.write(files);
  }
  const [path, last] =
    major === 3 ? ["mutants", "mutants/a.py.meta"] : [".mutmut-cache", ".mutmut-cache"];
  const leftovers = { major, path: project.path(path), writtenAt: modifiedAt(project.path(last)) };
  return changedSinceLeftovers(readProjectFiles(project.root), leftovers);
}

test.each([2, 3])("mutmut %i's results outlast a new document, but not new code", (major) => {
  expect(changedAfter(major, STATE[major], { "README.md": "" })).toEqual([]);
  expect(changedAfter(major, STATE[major], { "a.py": "", "conftest.py": "" })).toEqual([
    "a.py",
    "conftest.py",
  ]);
});

test.each([2, 3])("running mutmut %i again does not make its old kills fresh", (major) => {
  const edit = { "tests/test_a.py": TEST };
  expect(changedAfter(major, STATE[major], edit, STATE[major])).toEqual(["tests/test_a.py"]);
});

test("a deleted test is noticed", () => {
  expect(changedAfter(3, STATE[3], { "tests/test_b.py": null })).toEqual(["tests/test_b.py"]);
  expect(changedAfter(2, STATE[2], { "tests/test_b.py": null })).toEqual(["tests"]);
});

test("results that were restored after the checkout are compared by content", () => {
  const edits = { "a.py": SOURCE.replace("1", "2"), "tests/test_a.py": "" };
  expect(changedAfter(3, edits, STATE[3])).toEqual(["a.py", "tests/test_a.py"]);
});
