import { cpSync, existsSync, mkdtempSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { dirname, join, relative, resolve } from "node:path";
import type { Context } from "../model/context.js";
import { workspacePath } from "../system/cache.js";
import { isFile, isWithin, listFolder, realPath, remove } from "../system/files.js";
import { findInterpreter, type InterpreterChoice } from "./interpreter.js";
import { findRoot, MARKERS, projectPath } from "./root.js";
import { readSettings } from "./settings.js";

/** A file and its project. `path` is relative to `root`. */
export interface TargetFile {
  root: string;
  path: string;
}

/** The home and temporary folders hold many unrelated files, so they are never copied. */
function isShared(folder: string): boolean {
  const shared = [homedir(), tmpdir()].filter(existsSync).map((each) => realPath(each));
  return folder === dirname(folder) || shared.includes(folder);
}

function markedAround(folder: string, markers = MARKERS): string | undefined {
  if (isShared(folder)) return undefined;
  const isMarked = markers.some((marker) => existsSync(join(folder, marker)));
  return isMarked ? folder : markedAround(dirname(folder), markers);
}

function outsidePackages(folder: string): string {
  const isPackage = isFile(join(folder, "__init__.py")) && !isShared(folder);
  return isPackage ? outsidePackages(dirname(folder)) : folder;
}

/** A file must lie in a project that was named. Otherwise its project is the one around it. */
export function locateFile({ project, file }: { project?: string; file: string }): TargetFile {
  if (project !== undefined || file.includes("\0") || !existsSync(file)) {
    const root = findRoot(project);
    return { root, path: projectPath(root, file) };
  }
  const real = realPath(resolve(file));
  const here = process.cwd();
  // A .mutsieve folder alone does not mark a project: it may lie above several.
  const current = markedAround(
    here,
    MARKERS.filter((marker) => marker !== ".mutsieve"),
  );
  const candidates = [current, markedAround(dirname(real)), !isShared(here) && here];
  const around = candidates.find((folder) => folder && isWithin(real, folder));
  const root = outsidePackages(around || dirname(real));
  return { root, path: relative(root, real) || "." };
}

/**
 * Calls `work` with a folder that is safe to copy and to keep results in: the project, or for a
 * file in the home or the temporary folder, a throwaway one with its package or the modules beside it.
 */
export async function withOwnFolder<T>(
  { root, path }: TargetFile,
  work: (folder: string) => Promise<T>,
): Promise<T> {
  if (!isShared(root)) return work(root);
  const folder = realPath(mkdtempSync(join(tmpdir(), "mutsieve-lone-")));
  try {
    const [top = path] = path.split("/");
    const beside = top === path ? listFolder(root).filter((name) => name.endsWith(".py")) : [];
    for (const name of new Set([top, ...beside])) {
      if (name === top || isFile(join(root, name)))
        cpSync(join(root, name), join(folder, name), { recursive: true, dereference: true });
    }
    return await work(folder);
  } finally {
    remove(folder);
    remove(workspacePath(folder));
  }
}

/** The project's interpreter, found without reading the rest of the project. */
export async function pythonFor(
  root: string,
  choice: InterpreterChoice,
  context: Context,
): Promise<string> {
  const isChosen = choice.python !== undefined || choice.venv !== undefined;
  const { python, venv } = isChosen ? choice : readSettings(root);
  return (await findInterpreter(root, { python, venv }, context)).executable;
}
