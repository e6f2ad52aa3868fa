import { mkdirSync } from "node:fs";
import { basename, dirname, join, normalize, relative } from "node:path";
import { compareText, groupBy } from "../model/collections.js";
import { errorCode, MutsieveError } from "../model/errors.js";
import { globMatcher } from "../model/glob.js";
import { listSetting, readPytestSettings } from "../project/config-files.js";
import { driverArguments, type ProjectFiles } from "../project/project.js";
import { isWritable } from "../system/faults.js";
import { createAtomically, isWithin } from "../system/files.js";

/** A source file's name as a word: `shop/_cart.py` gives `cart`, `shop/__init__.py` gives `shop`. */
function subjectOf(source: string): string {
  const name = basename(source, ".py");
  const word = name === "__init__" ? basename(dirname(source)) : name;
  return word.replace(/\W/g, "_").replace(/^_+|_+$/g, "") || "package";
}

function commonestFolder(files: readonly string[]): string | undefined {
  const folders = [...groupBy(files, dirname)];
  folders.sort(([a, inA], [b, inB]) => inB.length - inA.length || compareText(a, b));
  return folders[0]?.[0];
}

function folderFor(project: ProjectFiles, source: string, beside: readonly string[]): string {
  const { layout, mutmutSettings, root, tree } = project;
  const configured = [
    ...mutmutSettings.testPaths,
    ...listSetting(readPytestSettings(root).testpaths, /\s+/),
  ]
    .map((path) => normalize(path).replace(/\/$/, ""))
    .filter((path) => tree.entries.get(path)?.kind === "folder");
  const collected = layout.testFiles.filter(
    (file) => configured.length === 0 || configured.some((path) => isWithin(file, path)),
  );
  const near = collected.filter((file) => beside.includes(file));
  const hasSameName = (file: string) =>
    basename(file, ".py").split("_").includes(subjectOf(source));
  return (
    commonestFolder(near.filter(hasSameName)) ??
    commonestFolder(near) ??
    commonestFolder(collected.filter(hasSameName)) ??
    commonestFolder(collected) ??
    configured[0] ??
    "tests"
  );
}

/** Makes a file name from a stem, in the form that the project's `python_files` asks for. */
function fileNamer({ root, layout }: ProjectFiles): (stem: string) => string {
  const configured = listSetting(readPytestSettings(root).python_files, /\s+/)
    .map((pattern) => basename(pattern))
    .filter((pattern) => pattern.includes("*") && pattern !== "*.py");
  const patterns = configured.length > 0 ? configured : ["test_*.py", "*_test.py"];
  const uses = (pattern: string) =>
    layout.testFiles.map((file) => basename(file)).filter(globMatcher([pattern])).length;
  const [pattern = "test_*.py"] = patterns.toSorted((a, b) => uses(b) - uses(a));
  return (stem) =>
    pattern
      .replace(/([a-z\d])\*/i, "$1_*")
      .replace(/\*([a-z\d])/i, "*_$1")
      .replace("*", stem)
      .replaceAll("*", "");
}

export interface NewTestPlace {
  /** The source file that the tests are about. */
  source: string;
  /** Ends the name: `mutants` gives `test_cart_mutants.py`. */
  suffix?: string;
  /** Test files that already exercise the source. The new one joins them. */
  beside?: readonly string[];
  /** The folder, if it is already decided. */
  folder?: string;
  /** Paths that have been chosen, and not yet written. */
  taken?: readonly string[];
}

/** A free path, relative to the project, from which the project's pytest collects tests. */
export function newTestPath(project: ProjectFiles, place: NewTestPlace): string {
  const folder = place.folder ?? folderFor(project, place.source, place.beside ?? []);
  const name = fileNamer(project);
  const stem = [subjectOf(place.source), place.suffix].filter(Boolean).join("_");
  // pytest refuses two modules of one name outside packages, so the name is new in the whole project.
  const used = new Set(
    [...project.tree.entries.keys(), ...(place.taken ?? [])].map((path) =>
      basename(path).toLowerCase(),
    ),
  );
  for (let number = 1; ; number++) {
    const file = name(number === 1 ? stem : `${stem}_${number}`);
    if (!used.has(file.toLowerCase())) return join(folder, file);
  }
}

/** Creates a file in the project. It never replaces one, or follows a link in its place. */
export function writeNewFile(root: string, path: string, text: string): void {
  if (!isWritable(dirname(join(root, path)))) {
    throw new MutsieveError(
      `${path} cannot be written, as its folder is read-only.`,
      "Make the folder writable, and run again.",
    );
  }
  mkdirSync(dirname(join(root, path)), { recursive: true });
  try {
    createAtomically(join(root, path), text);
  } catch (error) {
    if (errorCode(error) !== "EEXIST") throw error;
    throw new MutsieveError(
      `${path} already exists, and mutsieve overwrites nothing.`,
      "Move it away, or run again to get another name.",
    );
  }
}

/**
 * If the test command names its files one by one, it will not find a new one by itself. This gives
 * the argument that would name that too.
 */
export function listingOfTestFiles(
  project: ProjectFiles,
  added: string[],
): ((path: string) => string) | undefined {
  const { testFiles, tests } = project.layout;
  const words = [...tests.command.slice(1), ...driverArguments(project), ...added].filter(
    (_, index, all) => !/^--(ignore|deselect)$/.test(all[index - 1] ?? ""),
  );
  const asPath = (path: string) => relative(tests.folder, path);
  const asModule = (path: string) => asPath(path).replace(/\.py$/, "").replaceAll("/", ".");
  const names = (spelled: (path: string) => string) =>
    testFiles
      .map(spelled)
      .some((name) =>
        words.some((word) => `${normalize(word)}.`.replace("::", ".").startsWith(`${name}.`)),
      );
  // A script such as runtests.py is no list of files.
  if (tests.driver === "unittest") words.splice(0, words[0] === "-m" ? 2 : 1);
  return (tests.driver === "unittest" ? [asPath, asModule] : [asPath]).find(names);
}
