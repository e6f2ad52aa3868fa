import { existsSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { dirname, join, relative, resolve } from "node:path";
import { MutsieveError } from "../model/errors.js";
import { isFolder, isWithin, realPath } from "../system/files.js";
import { PYTEST_FILES } from "./config-files.js";

export const MARKERS = [
  ".mutsieve",
  "pyproject.toml",
  "setup.py",
  "setup.cfg",
  ...PYTEST_FILES,
  "tox.ini",
  "manage.py",
  ".git",
];

export function nearestProject(start: string): string {
  for (let folder = start; folder !== dirname(folder); folder = dirname(folder)) {
    if (folder === homedir() || folder === tmpdir()) break;
    if (MARKERS.some((marker) => existsSync(join(folder, marker)))) return folder;
  }
  return start;
}

function currentFolder(): string {
  try {
    return realPath(".");
  } catch {
    throw new MutsieveError(
      "The current folder no longer exists.",
      "Change to the project's folder, or name that folder (--project, or project_path).",
    );
  }
}

/** The real path of the given project, or of the one around the current folder. */
export function findRoot(given: string | undefined): string {
  if (given !== undefined && !isFolder(given)) {
    throw new MutsieveError(
      `The project folder ${given} does not exist.`,
      "Give the folder that holds the project's code and tests.",
    );
  }
  const root = realPath(given ?? nearestProject(currentFolder()));
  if (root === dirname(root) || (root === homedir() && given === undefined)) {
    throw new MutsieveError(
      `${root} is not a project.`,
      "Run mutsieve in the project's folder, or name that folder (--project, or project_path).",
    );
  }
  return root;
}

export function realPathSoFar(path: string): string {
  if (existsSync(path)) return realPath(path);
  return join(realPathSoFar(dirname(path)), relative(dirname(path), path));
}

/** What a user's path may mean: relative to the current folder if that is in the project, then to the project. */
export function pathCandidates(root: string, given: string): string[] {
  const here = process.cwd();
  return [...(isWithin(here, root) ? [here] : []), root].map((base) =>
    realPathSoFar(resolve(base, given)),
  );
}

/** A user's path, relative to the project. It may not lead out of it, through links either. */
export function projectPath(root: string, given: string): string {
  if (given.includes("\0"))
    throw new MutsieveError(
      "A path holds a NUL character.",
      "Give the path of a file in the project.",
    );
  const candidates = pathCandidates(root, given);
  const path = candidates.find((candidate) => existsSync(candidate)) ?? candidates[0] ?? root;
  if (!isWithin(path, root)) {
    throw new MutsieveError(
      `${given} is outside the project ${root}.`,
      "Give a path in the project, or name the project that holds it (--project, or project_path).",
    );
  }
  return relative(root, path) || ".";
}
