import { basename, dirname, join } from "node:path";
import { globMatcher } from "../model/glob.js";
import { listSetting, readPytestSettings, type Table } from "./config-files.js";
import type { Tree } from "./tree.js";

export const DEFAULT_TEST_PATTERNS = ["test_*.py", "*_test.py"];
export const LONE_TEST_FILES = ["test.py", "tests.py"];
const TEST_FOLDERS = new Set(["test", "tests", "__tests__"]);
/** Folders that hold tests in some projects, and a library's own code in others. */
const POSSIBLE_TEST_FOLDERS = /^(testing|specs?|e2e|.*[_-]tests?|tests?[_-].*)$/;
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
const PROJECT_FILES = ["pyproject.toml", "setup.py", "setup.cfg", "manage.py"];

function ancestors(path: string): string[] {
  const parent = dirname(path);
  return parent === "." ? [] : [...ancestors(parent), parent];
}

/** Tells tests, tool scripts and packages apart, by their names and the pytest settings. */
export class FileRoles {
  readonly pythonFiles: string[];
  readonly testFiles: string[];
  readonly pytest: Table;
  readonly isTestFile: (path: string) => boolean;
  private readonly foldersWithTests: Set<string>;

  constructor(
    readonly root: string,
    readonly tree: Tree,
  ) {
    this.pytest = readPytestSettings(root);
    const patterns = listSetting(this.pytest.python_files, /\s+/);
    // A pattern that takes every file says nothing about which are tests.
    const specific = patterns.filter((pattern) => pattern !== "*.py");
    const isTestName = globMatcher(specific.length > 0 ? specific : DEFAULT_TEST_PATTERNS);
    const isTestPath = globMatcher(
      specific.filter((each) => each.includes("/")).flatMap((each) => [each, `*/${each}`]),
    );
    this.pythonFiles = [...tree.entries]
      .filter(([path, { kind }]) => kind === "file" && path.endsWith(".py"))
      .map(([path]) => path);
    this.isTestFile = (path) =>
      path.endsWith(".py") && (isTestName(basename(path)) || isTestPath(path));
    this.testFiles = this.pythonFiles.filter(this.isTestFile);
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
    if (this.isTestFile(path) || name === "conftest.py" || LONE_TEST_FILES.includes(name))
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
  isUnderTopFolder(path: string, isName: (name: string) => boolean): boolean {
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
