// Where package managers keep a project's environment.
import { dirname, join, resolve } from "node:path";
import { isFile, isFolder, listFolder, readText } from "../system/files.js";

/** Runs a program in the project, and gives the lines that it prints. None if it is not installed. */
export type Ask = (program: string, ...args: string[]) => Promise<string[]>;

interface Manager {
  name: string;
  /** A project uses the tool if it has one of these files, or the text below in pyproject.toml. */
  files: string[];
  pyproject?: RegExp;
  /** The folders that its environments may have, the likeliest for tests first. */
  folders(root: string, ask: Ask): Promise<string[]> | string[];
}

const TEST_ENVIRONMENTS = ["default", "test", "tests", "dev"];

const MANAGERS: Manager[] = [
  {
    name: "Poetry",
    files: ["poetry.lock"],
    pyproject: /^\[tool\.poetry|poetry[.-]core/m,
    folders: (_, ask) => ask("poetry", "env", "info", "--path"),
  },
  {
    name: "PDM",
    files: [".pdm-python"],
    folders: (root) => [resolve(root, readText(join(root, ".pdm-python"))?.trim() ?? "", "../..")],
  },
  { name: "Pipenv", files: ["Pipfile"], folders: (_, ask) => ask("pipenv", "--venv") },
  {
    name: "pixi",
    files: ["pixi.toml", "pixi.lock"],
    // With detached environments, `envs` is a link.
    folders(root) {
      const home = join(root, ".pixi/envs");
      return [...TEST_ENVIRONMENTS, ...listFolder(home)].map((name) => join(home, name));
    },
  },
  {
    name: "Hatch",
    files: ["hatch.toml"],
    pyproject: /^\[tool\.hatch|hatchling/m,
    // `hatch test` uses "hatch-test". Hatch prints no folder for an environment that is not declared.
    async folders(_, ask) {
      const names = ["default", "hatch-test", "test"];
      return (await Promise.all(names.map((name) => ask("hatch", "env", "find", name)))).flat();
    },
  },
];

/** The environment that the project's package manager has made. Of several, one that has pytest. */
export async function managedEnvironment(root: string, ask: Ask) {
  const pyproject = readText(join(root, "pyproject.toml")) ?? "";
  for (const { name, files, pyproject: mark, folders } of MANAGERS) {
    if (!files.some((file) => isFile(join(root, file))) && !mark?.test(pyproject)) continue;
    const made = (await folders(root, ask)).filter((each) => isFolder(join(each, "bin")));
    const folder = made.find((each) => isFile(join(each, "bin/pytest"))) ?? made[0];
    if (folder) return { folder, origin: `${name}'s environment` };
  }
  return undefined;
}

/** The members of a uv workspace share the environment at its root. */
export function uvWorkspace(member: string): string | undefined {
  const parent = dirname(member);
  if (parent === member) return undefined;
  const isRoot = /^\[tool\.uv\.workspace\]/m.test(readText(join(parent, "pyproject.toml")) ?? "");
  return isRoot ? parent : uvWorkspace(parent);
}

/** The folder that uv uses in place of `.venv`. The variable is often set for all projects. */
export function uvEnvironment(root: string): string | undefined {
  const named = process.env.UV_PROJECT_ENVIRONMENT;
  if (!named) return undefined;
  const top = [root, uvWorkspace(root)].find((each) => each && isFile(join(each, "uv.lock")));
  return top && resolve(top, named);
}

/** conda activates `base` in every shell, so that says nothing about a project. */
export function isCondaBase(): boolean {
  const { CONDA_DEFAULT_ENV, CONDA_PREFIX = "" } = process.env;
  return CONDA_DEFAULT_ENV === "base" || isFolder(join(CONDA_PREFIX, "condabin"));
}
