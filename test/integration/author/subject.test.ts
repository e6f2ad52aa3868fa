import { expect, test } from "vitest";
import { findSubject } from "../../../src/author/subject.js";
import { discoverProject } from "../../../src/project/project.js";
import { Project, python } from "../../support/project.js";
import { SHOP } from "./support.js";

const FUNCTION = "def f(): pass\n";

async function subjectOf(path, files) {
  const project = await discoverProject(new Project(files).root, { python: python() }, {});
  return findSubject(project, { path, functions: [] }, {});
}

test("a script that imports its neighbour is imported from its own folder", async () => {
  const files = { "app/main.py": `import sizes\n${FUNCTION}`, "app/sizes.py": "" };
  expect((await subjectOf("app/main.py", files)).destination).toEqual({
    path: "tests/test_main.py",
    module: "main",
    pathSetUp: 'sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "app"))',
  });
});

test.each([
  ["shop/__init__.py", "", "no function"],
  ["my-tool.py", FUNCTION, "not a module's name"],
  ["tests/test_a.py", FUNCTION, "is a test file"],
])("%s is refused as a file to write tests for", async (path, text, words) => {
  await expect(subjectOf(path, { ...SHOP, [path]: text })).rejects.toThrow(words);
});
