import { chmodSync, mkdirSync, symlinkSync } from "node:fs";
import { dirname } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { findInterpreter } from "../../../src/project/interpreter.js";
import { Project, python } from "../../support/project.js";

afterEach(() => vi.unstubAllEnvs());

/** A project with environments in `folders`, and managers that print `answers` as the real ones do. */
function projectWith(files, folders, answers = {}) {
  const project = new Project(files);
  for (const folder of [...folders, "tools"]) {
    mkdirSync(project.path(`${folder}/bin`), { recursive: true });
    symlinkSync(python("bare"), project.path(`${folder}/bin/python`));
  }
  for (const [command, folder] of Object.entries(answers)) {
    const [name, ...args] = command.split(" ");
    const script = `#!/bin/sh\n[ "$*" = "${args.join(" ")}" ] && echo "\${CONDA_PREFIX:-$PWD/${folder}}"\n`;
    project.write({ [`tools/bin/${name}`]: script });
    chmodSync(project.path(`tools/bin/${name}`), 0o755);
  }
  vi.stubEnv("PATH", project.path("tools/bin"));
  const found = async () => {
    const { executable } = await findInterpreter(project.root, {}, {});
    return dirname(dirname(executable)).slice(project.root.length + 1);
  };
  return { project, found };
}

test.each([
  ["PDM", { ".pdm-python": "envs/a/bin/python\n" }, ["envs/a"], {}],
  ["Pipenv", { Pipfile: "" }, ["envs/a"], { "pipenv --venv": "envs/a" }],
  ["Hatch", { "hatch.toml": "" }, ["envs/a"], { "hatch env find hatch-test": "envs/a" }],
  [
    "pixi",
    { "pixi.toml": "", ".pixi/envs/test/bin/pytest": "" },
    [".pixi/envs/test", ".pixi/envs/default"],
    {},
  ],
])("%s's environment is found", async (_, files, folders, answers) => {
  expect(await projectWith(files, folders, answers).found()).toBe(folders[0]);
});

test("UV_PROJECT_ENVIRONMENT comes before .venv, in a project of uv's", async () => {
  const { project, found } = projectWith({}, [".venv", "envs/uv"]);
  vi.stubEnv("UV_PROJECT_ENVIRONMENT", "envs/uv");
  expect(await found()).toBe(".venv");
  project.write({ "uv.lock": "" });
  expect(await found()).toBe("envs/uv");
});

test("Poetry's environment comes before conda's base, and after any other that is active", async () => {
  const answers = { "poetry env info --path": "poetry" };
  const { project, found } = projectWith({ "poetry.lock": "" }, ["conda", "poetry"], answers);
  vi.stubEnv("CONDA_PREFIX", project.path("conda"));
  vi.stubEnv("CONDA_DEFAULT_ENV", "shop");
  expect(await found()).toBe("conda");
  vi.stubEnv("CONDA_DEFAULT_ENV", "base");
  expect(await found()).toBe("poetry");
  project.write({ "poetry.lock": null });
  expect(await found()).toBe("conda");
});
