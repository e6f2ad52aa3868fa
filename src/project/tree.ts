import { type Dirent, existsSync, lstatSync, readdirSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import { compareText } from "../model/collections.js";
import { errorCode, MutsieveError } from "../model/errors.js";
import { pathMatcher } from "../model/glob.js";
import { cacheRoot } from "../system/cache.js";

export const MAX_PROJECT_ENTRIES = 500_000;

const NEVER_COPIED = new Set([".git", ".mutsieve", "__pycache__"]);
/** Deeper in the project one of these may be test data, unless it says that it is a cache. */
const TOOL_STATE = new Set([
  ...[".hg", ".svn", ".jj", ".mutmut-cache", ".tox", ".nox", ".eggs", ".direnv", ".pixi"],
  ...[".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis", ".coverage", ".DS_Store"],
]);

export type TreeEntry =
  | { kind: "file"; size: number; mode: number; modified: number; stamp: string }
  | { kind: "folder" }
  | { kind: "link"; target: string };

/** What is in a project, by relative path, parents first. Environments and caches are left out. */
export interface Tree {
  entries: Map<string, TreeEntry>;
  /** Absolute paths of the environments inside the project. */
  environments: string[];
}

function isEnvironment(folder: string): boolean {
  return existsSync(join(folder, "pyvenv.cfg")) || existsSync(join(folder, "conda-meta"));
}

/** Whether a folder is one that mutmut 3 wrote, and not a user's folder of the same name. */
export function isMutmutOutput(folder: string): boolean {
  const children = readable(folder);
  return children.some(
    (child) =>
      child.name === "mutmut-stats.json" ||
      child.name.endsWith(".py.meta") ||
      (child.isDirectory() && isMutmutOutput(join(folder, child.name))),
  );
}

function readable(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true }).sort((a, b) => compareText(a.name, b.name));
  } catch (error) {
    // The tests could not read such a folder either.
    if (["EACCES", "ENOENT", "ENOTDIR"].includes(errorCode(error) ?? "")) return [];
    throw error;
  }
}

export function scanTree(root: string, mutantsFolder: string, doNotCopy: string[]): Tree {
  const tree: Tree = { entries: new Map(), environments: [] };
  const isUnwanted = pathMatcher(doNotCopy);
  const cache = cacheRoot();
  const visit = (folder: string): void => {
    for (const child of readable(join(root, folder))) {
      const path = folder ? `${folder}/${child.name}` : child.name;
      const absolute = `${root}/${path}`;
      const isToolState =
        TOOL_STATE.has(child.name) && (!folder || existsSync(`${absolute}/CACHEDIR.TAG`));
      if (NEVER_COPIED.has(child.name) || isToolState || isUnwanted(path) || absolute === cache)
        continue;
      if (child.isFile()) {
        const status = lstatSync(absolute, { throwIfNoEntry: false });
        if (!status) continue;
        const stamp = `${status.size}:${status.mtimeMs}:${status.ctimeMs}`;
        tree.entries.set(path, {
          kind: "file",
          size: status.size,
          mode: status.mode & 0o777,
          modified: status.mtimeMs,
          stamp,
        });
      } else if (isEnvironment(absolute)) {
        tree.environments.push(absolute);
      } else if (child.isSymbolicLink()) {
        tree.entries.set(path, { kind: "link", target: readlinkSync(absolute) });
      } else if (child.name === "node_modules") {
        tree.entries.set(path, { kind: "link", target: absolute });
      } else if (child.isDirectory() && !(path === mutantsFolder && isMutmutOutput(absolute))) {
        tree.entries.set(path, { kind: "folder" });
        visit(path);
      }
    }
    if (tree.entries.size > MAX_PROJECT_ENTRIES) {
      throw new MutsieveError(
        `${root} holds more than ${MAX_PROJECT_ENTRIES} files.`,
        "Check that this is the project's folder, and list what the tests do not need in do_not_copy under [tool.mutsieve].",
      );
    }
  };
  visit("");
  return tree;
}
