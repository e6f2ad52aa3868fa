import { renameSync } from "node:fs";
import { expect, test } from "vitest";
import { resolveSince } from "../../../src/gate/since.js";
import { readProjectFiles } from "../../../src/project/project.js";
import { Project, python } from "../../support/project.js";
import { commitAll, startRepository } from "../../support/shop.js";

const BANK = "LIMIT = 1\n\n\ndef pay(user):\n    check(user)\n    log(user)\n    return LIMIT\n";
const FILES = {
  "pyproject.toml": '[tool.mutsieve]\nexclude = ["old.py"]\n',
  "bank.py": BANK,
  "old.py": "def old():\n    return 1\n",
  "rates.csv": "a\nb\n",
  "test_bank.py": "def test_pay():\n    assert pay(1)\n",
};
const NO_RESULTS = { mutants: { all: () => [] }, run: { read: () => undefined } };

async function sinceMain(edit) {
  const project = new Project(FILES);
  startRepository(project.root);
  edit(project);
  commitAll(project.root);
  const files = { ...readProjectFiles(project.root), interpreter: { executable: python() } };
  return resolveSince({ project: files, store: NO_RESULTS, context: {} }, "main", undefined);
}

const move = (from, to) => (project) => renameSync(project.path(from), project.path(to));
const write = (files) => (project) => project.write(files);

test.each([
  ["a constant", (p) => p.edit("bank.py", "= 1", "= 2"), ["bank.py:1 moduleLevel"]],
  ["an excluded file", (p) => p.edit("old.py", "1", "2"), ["old.py:2 notSource"]],
  ["a comment in an excluded file", (p) => p.edit("old.py", "1", "1  # One."), []],
  ["a data file", write({ "rates.csv": "a\nc\n" }), ["rates.csv:2 notSource"]],
  ["documents", write({ "README.md": "a", "docs/conf.py": "a = 1", ".github/a.yml": "a" }), []],
  ["an exclusion", (p) => p.edit("pyproject.toml", "old", "bank"), ["pyproject.toml:2 setting"]],
  ["a deleted source", write({ "bank.py": null }), ["bank.py:1 deletion"]],
  ["a source renamed to a test", move("bank.py", "test_b.py"), ["test_b.py:1 notSource"]],
  ["a renamed source", move("bank.py", "money.py"), []],
  ["a weakened test", (p) => p.edit("test_bank.py", "assert ", ""), ["test_bank.py:2 test"]],
  ["a deleted test", write({ "test_bank.py": null }), ["test_bank.py:1 test"]],
  ["a new test", write({ "test_more.py": "def test_more():\n    assert 1\n" }), []],
])("%s", async (_, edit, expected) => {
  const { changes, isEmpty } = await sinceMain(edit);
  expect(changes.map(({ file, line, kind }) => `${file}:${line} ${kind}`)).toEqual(expected);
  expect(isEmpty).toBe(false);
});

test("a deletion brings the statements around it in scope", async () => {
  const { lines } = await sinceMain((project) => project.edit("bank.py", "    log(user)\n", ""));
  expect(lines).toEqual({ "bank.py": [5, 6].map((line) => [line, line]) });
});

test("a branch with no change is marked as empty", async () => {
  expect(await sinceMain(() => {})).toMatchObject({ isEmpty: true, changes: [], lines: {} });
});
