import { expect, test } from "vitest";
import { newTestPath, writeNewFile } from "../../../src/new-tests/paths.js";
import { readProjectFiles } from "../../../src/project/project.js";
import { Project } from "../../support/project.js";

const pytestIni = (text) => ({ "pytest.ini": `[pytest]\n${text}\n` });

test.each([
  ["no tests yet", {}, "tests/test_cart_new.py"],
  ["tests at the root", { "test_shop.py": "" }, "test_cart_new.py"],
  ["tests in the package", { "shop/tests/test_a.py": "" }, "shop/tests/test_cart_new.py"],
  ["names that end in _test", { "tests/a_test.py": "" }, "tests/cart_new_test.py"],
  [
    "its own python_files",
    { ...pytestIni("python_files = check*.py"), "qa/check_a.py": "" },
    "qa/check_cart_new.py",
  ],
  [
    "testpaths that leave a folder out",
    { ...pytestIni("testpaths = unit"), "unit/test_a.py": "", "slow/test_cart.py": "" },
    "unit/test_cart_new.py",
  ],
  [
    "the name in use in another folder",
    { "a/test_cart.py": "", "a/test_x.py": "", "b/test_cart_new.py": "" },
    "a/test_cart_new_2.py",
  ],
])(
  "in a project with %s, a new test file gets a place that pytest collects",
  (_, files, expected) => {
    const project = new Project({ "shop/__init__.py": "", "shop/cart.py": "", ...files });
    const place = { source: "shop/cart.py", suffix: "new" };
    expect(newTestPath(readProjectFiles(project.root), place)).toBe(expected);
  },
);

test("an existing file is never overwritten", () => {
  const project = new Project({ "test_a.py": "mine" });
  expect(() => writeNewFile(project.root, "test_a.py", "new")).toThrow("already exists");
  expect(project.read("test_a.py")).toBe("mine");
});
