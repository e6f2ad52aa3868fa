import { expect, test } from "vitest";
import { installationOf } from "../../../src/init/dependencies.js";
import { Project } from "../../support/project.js";

const EXTRAS = "[project.optional-dependencies]\ndocs = []\ndev = []\ntest = []\n";

test.each([
  [{}, "uv venv --allow-existing"],
  [
    { "requirements.txt": "", "requirements-dev.txt": "", "requirements-docs.txt": "" },
    "uv venv --allow-existing; uv pip install -r requirements-dev.txt -r requirements.txt",
  ],
  [
    { "setup.py": "", "requirements/test.txt": "" },
    "uv venv --allow-existing; uv pip install -e . -r requirements/test.txt",
  ],
  [
    { "pyproject.toml": EXTRAS },
    "uv venv --allow-existing; uv pip install -r pyproject.toml --extra test",
  ],
  [
    { "pyproject.toml": "[build-system]\n[dependency-groups]\ndev = []\n" },
    "uv venv --allow-existing; uv pip install -e . --group dev",
  ],
  [{ "pyproject.toml": EXTRAS, "uv.lock": "" }, "uv sync --locked --extra test"],
  [{ "pyproject.toml": EXTRAS, "poetry.lock": "" }, "poetry install --extras test"],
  [{ "pyproject.toml": EXTRAS, "pdm.lock": "" }, "pdm install --group test"],
  [{ Pipfile: "" }, "env PIPENV_VENV_IN_PROJECT=1 pipenv install --dev"],
])("%j is installed by %s", (files, lines) => {
  const { root } = new Project(files);
  expect(
    installationOf(root, root)
      .commands.map((words) => words.join(" "))
      .join("; "),
  ).toBe(lines);
});

test("a member of a uv workspace is installed from the workspace's lock file", () => {
  const files = {
    "pyproject.toml": "[tool.uv.workspace]\n",
    "uv.lock": "",
    "api/pyproject.toml": "",
  };
  const project = new Project(files);
  expect(installationOf(project.path("api"), project.root).commands).toEqual([
    ["uv", "sync", "--locked"],
  ]);
});
