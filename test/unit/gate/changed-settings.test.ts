import { expect, test } from "vitest";
import { changedSettings } from "../../../src/gate/changed-settings.js";

const found = (...args) => changedSettings(...args).map(({ line, reason }) => `${line}: ${reason}`);

test("each changed setting is named at its line, and other tools' settings are not", () => {
  const before = "[tool.ruff]\nexclude = []\n[tool.mutsieve]\nmin_score = 80\njobs = 2\n";
  const after = `[tool.ruff]\nexclude = ["a"]\n[tool.mutsieve]\njobs = 2 # Two.\nexclude = ["b.py"]
[tool.pytest.ini_options]\naddopts = "-k fast"\n`;
  expect(found("pyproject.toml", before, after)).toEqual([
    '5: `exclude` in [tool.mutsieve] is now ["b.py"]',
    "3: `min_score` in [tool.mutsieve] was removed",
    '7: `addopts` in [tool.pytest.ini_options] is now "-k fast"',
  ]);
});

test("a new INI file counts, and so does a TOML file that was invalid before", () => {
  expect(found("setup.cfg", "", "[mutmut]\r\ndo_not_mutate = b.py\r\n")).toEqual([
    '2: `do_not_mutate` in [mutmut] is now "b.py"',
  ]);
  expect(found("pyproject.toml", "[", "tool.mutsieve.jobs = 1")).toEqual([
    "1: `jobs` in [tool.mutsieve] is now 1",
  ]);
});
