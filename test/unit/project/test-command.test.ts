import { expect, test } from "vitest";
import { readProjectFiles } from "../../../src/project/project.js";
import { Project } from "../../support/project.js";

const CASE = "import unittest\nclass A(unittest.TestCase):\n    def test_a(self): pass\n";
const MANAGE = "from django.core.management import execute_from_command_line\n";
const DJANGO = { "manage.py": MANAGE, "shop/__init__.py": "", "shop/tests.py": CASE };
const PYTEST = "pytest: python -m pytest in .";
const OWN = "unittest: python manage.py test in .";
const setting = (line) => ({ "pyproject.toml": `[tool.mutsieve]\n${line}\n` });
const command = (...words) => setting(`test_command = ${JSON.stringify(words)}`);

test.each([
  [DJANGO, OWN],
  [{ ...DJANGO, "conftest.py": "# Empty.\n" }, OWN],
  [{ ...DJANGO, "conftest.py": "import os\n" }, PYTEST],
  [{ ...DJANGO, "pytest.ini": "" }, PYTEST],
  [{ ...DJANGO, "shop/test_more.py": "def test_b(): pass\n" }, PYTEST],
  [{ ...DJANGO, ...setting('pytest_args = ["-x"]') }, PYTEST],
  [{ "web/manage.py": MANAGE, "web/tests.py": CASE }, "unittest: python manage.py test in web"],
  [{ "example/manage.py": MANAGE, "tests/test_a.py": CASE }, PYTEST],
  [{ "runtests.py": "import django\n", "test_a.py": CASE }, "unittest: python runtests.py in ."],
  [{ "tests/testA.py": CASE }, "unittest: python -m unittest discover -s tests in ."],
  [{ "tests/test_a.py": CASE }, PYTEST],
  [{ ...DJANGO, ...command("python3", "-Wa", "manage.py", "test") }, OWN],
  [command("pytest", "-x"), "pytest: python -m pytest -x in ."],
  [command("python", "-O", "-m", "unittest"), "command: python -O -m unittest in ."],
  [command("make", "test"), "command: make test in ."],
])("the command of %j", (files, expected) => {
  const { driver, command, folder } = readProjectFiles(new Project(files).root).layout.tests;
  expect(`${driver}: ${command.join(" ")} in ${folder}`).toBe(expected);
});

test.each([
  [setting('test_command = "make test"'), "expected a list of words"],
  [command(), "expected a list of words"],
  [command("python", "lost.py"), "lost.py, which is not in the project"],
  [setting('env = { PATH = "/bin" }'), "env.PATH: mutsieve sets it"],
  [setting("env = { DEBUG = true }"), "env.DEBUG: expected a string"],
])("%j is refused", (files, problem) => {
  expect(() => readProjectFiles(new Project(files).root)).toThrow(problem);
});
