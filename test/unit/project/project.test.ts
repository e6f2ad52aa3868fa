import { expect, test } from "vitest";
import { readProjectFiles } from "../../../src/project/project.js";
import { Project } from "../../support/project.js";

test.each([
  ["pyproject.toml", "[tool.mutsieve]\njobbs = 2\n", 'Did you mean "jobs"?'],
  ["pyproject.toml", '[tool.mutsieve]\njobs = "two"\n', "[tool.mutsieve] jobs"],
  ["pyproject.toml", "[tool.mutsieve\n", "pyproject.toml is not valid TOML"],
  ["setup.cfg", "[mutmut]\npaths_to_mutate = gone\n", "gone is not in the project"],
])("%s with %j is refused", (name, text, message) => {
  expect(() => readProjectFiles(new Project({ [name]: text }).root)).toThrow(message);
});

test("settings that were saved as UTF-16 are read", () => {
  const settings = Buffer.from("\ufeff[tool.mutsieve]\r\nmin-score = 80\r\n", "utf16le");
  const { root } = new Project({ "pyproject.toml": settings });
  expect(readProjectFiles(root).settings).toEqual({ min_score: 80 });
});
