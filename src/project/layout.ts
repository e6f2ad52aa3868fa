import { basename, dirname, join, normalize, relative, resolve } from "node:path";
import { unique } from "../model/collections.js";
import { MutsieveError } from "../model/errors.js";
import { globMatcher, pathMatcher } from "../model/glob.js";
import { listSetting, readPytestSettings } from "./config-files.js";
import { isWithin, readText } from "./files.js";
import type { MutmutSettings } from "./mutmut-settings.js";
import type { Settings } from "./settings.js";
import type { Tree } from "./tree.js";

/** Where a project keeps its code. All paths are relative to it. */
export interface Layout {
  /** The files to mutate. */
  sources: string[];
  /** The files that pytest takes for test modules. */
  testFiles: string[];
  /** Folders that hold top-level modules and packages. */
  importRoots: string[];
  /** What pytest needs to be told to find tests that it would miss. */
  pytestArguments: string[];
}

const DEFAULT_TEST_PATTERNS = ["test_*.py", "*_test.py"];
const LONE_TEST_FILES = ["test.py", "tests.py"];
const TEST_FOLDERS = new Set(["test", "tests", "__tests__"]);
/** These hold tests in some projects, and a library's own code in others. */
const POSSIBLE_TEST_FOLDERS = /^(testing|specs?|e2e|.*[_-]tests?|tests?[_-].*)$/;
const SIDE_FOLDERS =
  /^(docs?|documentation|examples?|samples?|demos?|bench(marks?)?|build|dist|site|site-packages|typings|stubs|notebooks)$/;
const SCRIPT_FOLDERS = new Set(["scripts", "tools", "bin", "ci"]);
const GENERATED_OR_BORROWED =
  /(^|\/)(\.[^/]+|migrations|_?vendor(ed)?|third_party)\/|_pb2(_grpc)?\.py$/;
const TOOL_FILES = new Set([
  "setup.py",
  "noxfile.py",
  "toxfile.py",
  "manage.py",
  "versioneer.py",
  "fabfile.py",
  "hatch_build.py",
  "mutmut_config.py",
  "runtests.py",
  "run_tests.py",
]);
const PROJECT_FILES = ["pyproject.toml", "setup.py", "setup.cfg"];

function ancestors(path: string): string[] {
  const parent = dirname(path);
  return parent === "." ? [] : [...ancestors(parent), parent];
}

class Survey {
  readonly pythonFiles: string[];
  readonly testFiles: string[];
  readonly hasOwnTestPatterns: boolean;
  readonly runsDoctests: boolean;
  private readonly testFileSet: Set<string>;
  private readonly foldersWithTests: Set<string>;

  constructor(
    readonly root: string,
    readonly tree: Tree,
  ) {
    const pytest = readPytestSettings(root);
    const patterns = listSetting(pytest.python_files, /\s+/);
    this.hasOwnTestPatterns = patterns.length > 0;
    this.runsDoctests = String(pytest.addopts).includes("--doctest");
    // A pattern that takes every file says nothing about which are tests.
    const telling = patterns.filter((pattern) => pattern !== "*.py");
    const isTestName = globMatcher(telling.length > 0 ? telling : DEFAULT_TEST_PATTERNS);
    const isTestPath = globMatcher(
      telling.filter((each) => each.includes("/")).flatMap((each) => [each, `*/${each}`]),
    );
    this.pythonFiles = [...tree.entries]
      .filter(([path, { kind }]) => kind === "file" && path.endsWith(".py"))
      .map(([path]) => path);
    this.testFiles = this.pythonFiles.filter(
      (path) => isTestName(basename(path)) || isTestPath(path),
    );
    this.testFileSet = new Set(this.testFiles);
    this.foldersWithTests = new Set(this.testFiles.flatMap(ancestors));
  }

  isPackage(folder: string): boolean {
    return this.tree.entries.has(join(folder, "__init__.py"));
  }

  isProject(folder: string): boolean {
    return (
      folder === "." || PROJECT_FILES.some((name) => this.tree.entries.has(join(folder, name)))
    );
  }

  isTestCode(path: string): boolean {
    const name = basename(path);
    if (this.testFileSet.has(path) || name === "conftest.py" || LONE_TEST_FILES.includes(name))
      return true;
    return ancestors(path).some(
      (folder) =>
        TEST_FOLDERS.has(basename(folder)) ||
        (POSSIBLE_TEST_FOLDERS.test(basename(folder)) && this.foldersWithTests.has(folder)),
    );
  }

  isToolFile(path: string): boolean {
    return TOOL_FILES.has(basename(path)) && this.isProject(dirname(path));
  }

  /** Whether it lies in a folder with such a name at the top of a project. */
  isBeside(path: string, isName: (name: string) => boolean): boolean {
    return ancestors(path).some(
      (folder) => isName(basename(folder)) && this.isProject(dirname(folder)),
    );
  }

  importRoot(path: string): string {
    const container = ancestors(path).find(
      (folder) =>
        ["src", "lib"].includes(basename(folder)) &&
        !this.isPackage(folder) &&
        !this.isPackage(dirname(folder)),
    );
    return (
      container ??
      ancestors(path).findLast((folder) => this.isProject(folder) && !this.isPackage(folder)) ??
      "."
    );
  }
}

function discoveredSources(survey: Survey, code: string[]): string[] {
  const own = code.filter((path) => !GENERATED_OR_BORROWED.test(path));
  const main = own.filter((path) => !survey.isBeside(path, (name) => SIDE_FOLDERS.test(name)));
  const isLooseScript = (path: string) =>
    survey.isBeside(path, (name) => SCRIPT_FOLDERS.has(name)) && !survey.isPackage(dirname(path));
  const library = main.filter((path) => !isLooseScript(path));
  // A project may itself be a package called `demo`, or nothing but scripts.
  const packages = own.filter(
    (path) => !/^(docs?|build|dist)\//.test(path) && survey.isPackage(dirname(path)),
  );
  return [library, main, packages].find((paths) => paths.length > 0) ?? [];
}

function configuredSources(survey: Survey, code: string[], configured: string[]): string[] {
  const paths = configured.map((given) => {
    const path = relative(survey.root, resolve(survey.root, given.replaceAll("\\", "/"))) || ".";
    if (path === "." || survey.tree.entries.has(path)) return path;
    throw new MutsieveError(
      `The source path ${given} is not in the project.`,
      "Correct source_paths (or paths_to_mutate) in pyproject.toml or setup.cfg.",
    );
  });
  const isDocumentation = (file: string, path: string) => path === "." && /^docs?\//.test(file);
  return code.filter((file) =>
    paths.some((path) => isWithin(file, path) && !isDocumentation(file, path)),
  );
}

function isWantedBy(settings: Settings, mutmut: MutmutSettings): (path: string) => boolean {
  const isExcluded = pathMatcher([...(settings.exclude ?? []), ...mutmut.doNotMutate]);
  const isExcludedName = globMatcher(mutmut.excludedNames);
  const isIncluded = mutmut.onlyMutate.length > 0 ? pathMatcher(mutmut.onlyMutate) : () => true;
  return (path) => isIncluded(path) && !isExcluded(path) && !path.split("/").some(isExcludedName);
}

function argumentsToFindTests(survey: Survey, sources: string[]): string[] {
  if (survey.testFiles.length > 0 || survey.hasOwnTestPatterns || survey.runsDoctests) return [];
  if (survey.pythonFiles.some((path) => LONE_TEST_FILES.includes(basename(path)))) {
    return ["-o", `python_files=${[...DEFAULT_TEST_PATTERNS, ...LONE_TEST_FILES].join(" ")}`];
  }
  const documented = sources.filter((path) =>
    /^\s*>>> /m.test(readText(join(survey.root, path)) ?? ""),
  );
  return documented.length > 0
    ? ["--doctest-modules", ...documented.map((path) => `./${path}`)]
    : [];
}

export function findLayout(
  root: string,
  tree: Tree,
  settings: Settings,
  mutmut: MutmutSettings,
): Layout {
  const survey = new Survey(root, tree);
  const code = survey.pythonFiles.filter(
    (path) => !survey.isTestCode(path) && !survey.isToolFile(path),
  );
  const configured = settings.source_paths ?? mutmut.sourcePaths;
  const found =
    configured.length > 0
      ? configuredSources(survey, code, configured)
      : discoveredSources(survey, code);
  const lone = survey.pythonFiles.filter((path) => LONE_TEST_FILES.includes(basename(path)));
  const testPaths = mutmut.testPaths
    .map((path) => normalize(path).replace(/\/$/, ""))
    .filter((path) => tree.entries.has(path));
  const isInTestPath = (file: string) =>
    configured.length === 0 && testPaths.some((path) => isWithin(file, path));
  const sources = found.filter(isWantedBy(settings, mutmut)).filter((file) => !isInTestPath(file));
  return {
    sources,
    testFiles: survey.testFiles.length > 0 ? survey.testFiles : lone,
    importRoots: unique(
      [...found, ...discoveredSources(survey, code)].map((path) => survey.importRoot(path)),
    ),
    pytestArguments: [
      ...argumentsToFindTests(survey, sources),
      ...testPaths.map((path) => `./${path}`),
    ],
  };
}

/** The name under which a source file is imported. */
export function importName(layout: Layout, path: string): string {
  const root = layout.importRoots
    .filter((folder) => isWithin(path, folder))
    .sort((a, b) => b.length - a.length)[0];
  return relative(root ?? ".", path)
    .replace(/(\/__init__)?\.py$/, "")
    .replaceAll("/", ".");
}
