import { expect, test } from "vitest";
import { readPytestSettings } from "../../../src/project/config-files.js";
import { Project } from "../../support/project.js";

const settingsWith = (files) =>
  readPytestSettings(new Project({ "tox.ini": "[pytest]\ntestpaths = tox\n", ...files }).root);

test.each(["pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml"])(
  "an empty %s is pytest's configuration",
  (name) => expect(settingsWith({ [name]: "" })).toEqual({}),
);

test.each([
  ["[tool.pytest]", { testpaths: "tox" }],
  ["[tool.pytest.ini_options]", {}],
  ['[tool.pytest]\ntestpaths = ["own"]\n[tool.pytest.ini_options]', { testpaths: ["own"] }],
])("with %j in pyproject.toml, pytest's settings are %j", (text, settings) => {
  expect(settingsWith({ "pyproject.toml": text })).toEqual(settings);
});
