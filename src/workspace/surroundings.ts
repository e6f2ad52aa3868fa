import { existsSync, readdirSync, statSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { digest, digestBytes } from "../model/digest.js";
import { isFile, isFolder, listFolder, readText } from "../system/files.js";
import { type Plan, type Planned, stampOf } from "./mirror.js";

/** Of a folder with more entries, only those that pytest looks for are linked. */
const MOST_NEIGHBOURS = 300;
const PYTEST_FILES = /^(conftest\.py|\.?pytest\.(ini|toml)|pyproject\.toml|tox\.ini|setup\.cfg)$/;
/** These would lead git out of the copy. */
const GIT_PLACES = /^\s*(worktree|bare|hookspath|fsmonitor|worktreeconfig)\b.*$/gim;

/** What tests can see around a project: the folders above it, and its git repository. */
export interface Surroundings {
  /** The project's path within the plan. */
  place: string;
  plan: Plan;
  /** The real repository's folders. */
  repository: string[];
}

/** pytest takes brackets and colons in a path for part of a test's id. */
const placeOf = (path: string) => path.slice(1).replace(/[[\]:]/g, "_");

function ancestorsOf(path: string): string[] {
  return path === dirname(path) ? [] : [...ancestorsOf(dirname(path)), dirname(path)];
}

function copyOf(origin: string): Planned {
  const status = statSync(origin);
  const [mode, modified] = [status.mode & 0o777, status.mtimeMs];
  return { kind: "file", origin, digest: digest(stampOf(status)), mode, modified };
}

function textFile(text: string): Planned {
  const origin = Buffer.from(text);
  return { kind: "file", origin, digest: digestBytes(origin), mode: 0o644, modified: 0 };
}

function neighbours(folder: string): string[] {
  try {
    const names = readdirSync(folder).filter((name) => name !== ".git" && name !== "__pycache__");
    return names.length > MOST_NEIGHBOURS ? names.filter((name) => PYTEST_FILES.test(name)) : names;
  } catch {
    return []; // The tests could not list it either.
  }
}

/** A repository with the real one's refs and index, which borrows its objects and cannot change it. */
function addRepository(plan: Plan, top: string): string[] {
  const pointer = /^gitdir: (.*)/.exec(readText(join(top, ".git")) ?? "")?.[1];
  const own = resolve(top, pointer?.trim() ?? ".git");
  const common = resolve(own, readText(join(own, "commondir"))?.trim() ?? ".");
  if (!isFile(join(own, "HEAD"))) return [];
  const place = (path: string) => join(placeOf(top), ".git", path);
  const add = (home: string, path: string) => {
    if (isFile(join(home, path))) plan.set(place(path), copyOf(join(home, path)));
    if (!isFolder(join(home, path))) return;
    plan.set(place(path), { kind: "folder" });
    for (const name of listFolder(join(home, path))) add(home, join(path, name));
  };
  for (const folder of ["", "objects", "objects/info", "refs"])
    plan.set(place(folder), { kind: "folder" });
  for (const name of listFolder(own).filter((each) => /^(HEAD|index|sharedindex\..*)$/.test(each)))
    add(own, name);
  for (const name of ["refs", "packed-refs", "reftable", "shallow", "info"]) add(common, name);
  const settings = (readText(join(common, "config")) ?? "").replace(GIT_PLACES, "");
  plan.set(place("config"), textFile(settings));
  plan.set(place("objects/info/alternates"), textFile(`${join(common, "objects")}\n`));
  return [own, common];
}

/** The folders above the project are made anew, with links to all that the real ones hold. */
export function surroundingsOf(root: string): Surroundings {
  const plan: Plan = new Map();
  const ancestors = ancestorsOf(root);
  for (const folder of ancestors) {
    for (const path of neighbours(folder).map((name) => join(folder, name))) {
      // A conftest often finds the project from its own real path.
      const isCopied = basename(path) === "conftest.py" && isFile(path);
      plan.set(placeOf(path), isCopied ? copyOf(path) : { kind: "link", target: path });
    }
    const [next = ""] = relative(folder, root).split("/");
    plan.set(placeOf(join(folder, next)), { kind: "folder" });
  }
  const top = [...ancestors, root].findLast((folder) => existsSync(join(folder, ".git")));
  return { place: placeOf(root), plan, repository: top ? addRepository(plan, top) : [] };
}
