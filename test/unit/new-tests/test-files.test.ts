import { afterEach, expect, test, vi } from "vitest";
import { functionPrefix, TestFileLayout } from "../../../src/new-tests/test-files.js";
import { Project, python, scratchFolder } from "../../support/project.js";

afterEach(() => vi.unstubAllEnvs());

/** Lays one test out twice, for a project whose environment has these packages. */
async function layOutTwice(files, environment, packages) {
  const interpreter = { executable: python(environment), packages: new Map(packages), tag: "any" };
  const notices = [];
  const context = { onNotice: (notice) => notices.push(notice) };
  const layout = new TestFileLayout({ root: new Project(files).root, interpreter }, context);
  const destination = { path: "test_a.py", module: "a" };
  const plans = [{ destination, candidates: [{ destination, source: "def test_a(): f('x')" }] }];
  await layout.layOut(plans, true);
  const [{ text }] = await layout.layOut(plans, true);
  return { text, notices };
}

test.each([
  ["", "test"],
  ["python_functions = check_*", "check"],
  ["python_functions = it_* test_*", "test"],
  ["python_functions = *_spec", "test"],
])("with the setting %j, a test's name starts with %s", (setting, prefix) => {
  expect(functionPrefix(new Project({ "pytest.ini": `[pytest]\n${setting}` }).root)).toBe(prefix);
});

test("the environment's own ruff is used, and settings that it refuses are named once", async () => {
  expect(await layOutTwice({ "ruff.toml": "odd = 1" }, "lint", [["ruff", "0.17.8"]])).toEqual({
    text: 'def test_a():\n    f("x")\n',
    notices: [expect.stringMatching(/^ruff refused the project's settings.*odd/)],
  });
});

test("with no package index, the file is left unformatted after one attempt to install ruff", async () => {
  vi.stubEnv("MUTSIEVE_CACHE_DIR", scratchFolder());
  vi.stubEnv("PIP_NO_INDEX", "1");
  vi.stubEnv("UV_OFFLINE", "1");
  vi.stubEnv("UV_NO_CACHE", "1");
  expect(await layOutTwice({}, "bare", [["pip", "1"]])).toEqual({
    text: "def test_a(): f('x')\n",
    notices: [expect.stringMatching(/^Installing ruff/), expect.stringMatching(/not formatted/)],
  });
});
