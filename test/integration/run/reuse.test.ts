// The plan's logic has unit tests. These show that real runs give it the evidence that it needs.
import { beforeAll, expect, test } from "vitest";
import { Project } from "../../support/project.js";

const BEYOND = { alias: "large()", data: "size()", variable: "width()" };
const project = new Project(
  {
    "pyproject.toml": '[project]\nversion = "1"\n\n[tool.mutsieve]\nexclude = ["rules.py"]\n',
    "rules.py": `
      import json
      import os


      def big():
          return 2


      def size():
          return json.load(open("size.json"))


      def width():
          return int(os.environ["WIDTH"])
    `,
    // Only the mutant \`x >= 5\` gets to the call.
    "boxes.py": `from rules import big as large, size, width\n${Object.entries(BEYOND)
      .map(
        ([name, call]) =>
          `def by_${name}(x):\n    if x > 5:\n        return ${call}\n    return 1  # pragma: no mutate\n`,
      )
      .join("")}`,
    "sums.py": '"""Sums."""\n\n\ndef add(a, b):\n    return a + b\n',
    "size.json": "2",
    "conftest.py": "import pytest\n",
    "test_boxes.py": `import boxes\n${Object.keys(BEYOND)
      .map((name) => `def test_${name}():\n    assert boxes.by_${name}(5) == 1\n`)
      .join("")}`,
    "test_sums.py": `
      import uuid, pytest
      from sums import add

      @pytest.mark.parametrize("order", [uuid.uuid4().hex])
      def test_add(order):
          assert add(2, 3) == 5
    `,
  },
  { env: { WIDTH: "2" } },
);

beforeAll(async () => {
  expect((await project.json("run")).counts).toMatchObject({ killed: 4, survived: 3 });
});

test("a document changes nothing, and everyday edits leave the kills in other files alone", async () => {
  project.write({ "README.md": "# Boxes" });
  expect((await project.json("results")).changedFiles).toEqual([]);
  project.edit("sums.py", '"""Sums."""', '"""Adds up."""\nimport re\n\nLIMIT = 3');
  project.edit("boxes.py", "def by_alias", "# Boxes.\ndef by_alias");
  project.edit("conftest.py", "pytest\n", "pytest\n@pytest.fixture\ndef spare():\n    pass\n");
  project.edit("pyproject.toml", '"1"', '"2"');
  project.write({ Makefile: "test:\n\tpytest\n" });
  // A test with a new id counts as a new one that may need the others, so the survivors meet it.
  expect((await project.json("run")).judged).toBe(4);
  expect((await project.json("show", "by_alias__mutmut_1")).reused).toBe(true);
});

// Each edit builds on those before it.
test.each([
  [
    "a function that only the mutant calls",
    () => project.edit("rules.py", "return 2", "return 1"),
    "boxes.x_by_alias",
  ],
  [
    "a file that only the mutant reads",
    () => project.write({ "size.json": "1" }),
    "boxes.x_by_data",
  ],
  [
    "a variable that only the mutant reads",
    () => Object.assign(project.env, { WIDTH: "1" }),
    "boxes.x_by_variable",
  ],
  ["a killer with a random id", () => project.edit("test_sums.py", "== 5", "<= 5"), "sums.x_add"],
])("a kill does not outlive a change to %s", async (_, change, name) => {
  expect((await project.statuses())[`${name}__mutmut_1`]).toBe("Killed");
  change();
  await project.json("run");
  expect((await project.statuses())[`${name}__mutmut_1`]).toBe("Survived");
});
