import { join } from "node:path";
import { readToml, type Table, tableAt } from "../project/config-files.js";
import { isFile, listFolder } from "../system/files.js";

const REQUIREMENTS =
  /^(requirements([-_.](dev|tests?|testing))?|(dev|tests?)[-_]requirements|requirements\/(base|dev|tests?|testing))\.txt$/;

/** A flag for each extra or group that is named for tests, or else for development. */
function flagsFor(flag: string, table: Table | undefined): string[] {
  const named = (pattern: RegExp) => Object.keys(table ?? {}).filter((name) => pattern.test(name));
  const forTests = named(/^test(s|ing)?$/);
  return (forTests.length > 0 ? forTests : named(/^dev$/)).flatMap((name) => [flag, name]);
}

/** How a CI job installs the project: the program to take from PyPI, and the commands to run. */
export interface Installation {
  program: string;
  commands: string[][];
}

/** `repository` is the top folder, where a uv workspace keeps its lock file. */
export function installationOf(root: string, repository: string): Installation {
  const has = (name: string) => isFile(join(root, name));
  const pyproject = readToml(root, "pyproject.toml");
  const project = tableAt(pyproject, "project");
  const extras = (flag: string) => flagsFor(flag, tableAt(project, "optional-dependencies"));
  const groups = flagsFor("--group", tableAt(pyproject, "dependency-groups"));
  const by = (program: string, ...args: string[]) => ({ program, commands: [[program, ...args]] });

  const isWorkspace = tableAt(readToml(repository, "pyproject.toml"), "tool", "uv", "workspace");
  if (has("uv.lock") || (isWorkspace && isFile(join(repository, "uv.lock"))))
    return by("uv", "sync", "--locked", ...extras("--extra"), ...groups);
  if (has("poetry.lock") || tableAt(pyproject, "tool", "poetry"))
    return by("poetry", "install", ...extras("--extras"));
  if (has("pdm.lock")) return by("pdm", "install", ...extras("--group"));
  if (has("Pipfile")) {
    const commands = [["env", "PIPENV_VENV_IN_PROJECT=1", "pipenv", "install", "--dev"]];
    return { program: "pipenv", commands };
  }

  const nested = listFolder(join(root, "requirements")).map((name) => `requirements/${name}`);
  const files = [...listFolder(root), ...nested].filter((name) => REQUIREMENTS.test(name));
  const wanted = [
    // An application often lists its dependencies, and cannot itself be built.
    ...(has("setup.py") || tableAt(pyproject, "build-system") ? ["-e", "."] : []),
    ...(project ? ["-r", "pyproject.toml", ...extras("--extra")] : []),
    ...groups,
    ...files.flatMap((name) => ["-r", name]),
  ];
  const install = wanted.length > 0 ? [["uv", "pip", "install", ...wanted]] : [];
  // A step taken from the project's test job may have made .venv already.
  return { program: "uv", commands: [["uv", "venv", "--allow-existing"], ...install] };
}
