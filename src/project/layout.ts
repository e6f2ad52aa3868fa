import { basename, dirname, normalize, relative, resolve } from "node:path";
import { unique } from "../model/collections.js";
import { MutsieveError } from "../model/errors.js";
import { globMatcher, pathMatcher } from "../model/glob.js";
import { isWithin } from "../system/files.js";
import { alembicMatcher } from "./alembic.js";
import { FileRoles, LONE_TEST_FILES } from "./file-roles.js";
import type { MutmutSettings } from "./mutmut-settings.js";
import type { Settings } from "./settings.js";
import { argumentsToFindTests, djangoSettings } from "./test-arguments.js";
import { findTestCommand, type TestCommand, unittestFiles } from "./test-command.js";
import type { Tree } from "./tree.js";

/** Where a project keeps its code. All paths are relative to it. */
export interface Layout {
  /** The files to mutate. */
  sources: string[];
  tests: TestCommand;
  /** The files that the test command takes for test modules. */
  testFiles: string[];
  /** Folders that hold top-level modules and packages. */
  importRoots: string[];
  /** What pytest needs to be told to find tests that it would miss. Searches always use it. */
  pytestArguments: string[];
  /** The tests are written for Django's own runner, so pytest needs pytest-django. */
  needsPytestDjango: boolean;
}

const NON_SOURCE_FOLDERS =
  /^(docs?|documentation|examples?|samples?|demos?|bench(marks?)?|build|dist|site|site-packages|typings|stubs|notebooks)$/;
const SCRIPT_FOLDERS = new Set(["scripts", "tools", "bin", "ci"]);
const GENERATED_OR_VENDORED =
  /(^|\/)(\.[^/]+|migrations|_?vendor(ed)?|third_party)\/|_pb2(_grpc)?\.py$/;

function discoveredSources(roles: FileRoles, code: string[]): string[] {
  const isAlembics = alembicMatcher(roles.root, roles.tree);
  const own = code.filter((path) => !GENERATED_OR_VENDORED.test(path) && !isAlembics(path));
  const main = own.filter(
    (path) => !roles.isUnderTopFolder(path, (name) => NON_SOURCE_FOLDERS.test(name)),
  );
  const isLooseScript = (path: string) =>
    roles.isUnderTopFolder(path, (name) => SCRIPT_FOLDERS.has(name)) &&
    !roles.isPackage(dirname(path));
  const library = main.filter((path) => !isLooseScript(path));
  // A project may itself be a package called `demo`, or nothing but scripts.
  const packages = own.filter(
    (path) => !/^(docs?|build|dist)\//.test(path) && roles.isPackage(dirname(path)),
  );
  return [library, main, packages].find((paths) => paths.length > 0) ?? [];
}

function configuredSources(roles: FileRoles, code: string[], configured: string[]): string[] {
  const paths = configured.map((given) => {
    const path = relative(roles.root, resolve(roles.root, given.replaceAll("\\", "/"))) || ".";
    if (path === "." || roles.tree.entries.has(path)) return path;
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

export function findLayout(
  root: string,
  tree: Tree,
  settings: Settings,
  mutmut: MutmutSettings,
): Layout {
  const roles = new FileRoles(root, tree);
  const hasPytestArguments = (settings.pytest_args ?? mutmut.pytestArguments).length > 0;
  const tests = findTestCommand(roles, settings.test_command, hasPytestArguments);
  const ownTests = tests.driver === "unittest" ? unittestFiles(roles) : [];
  const runByCommand = new Set([...ownTests, normalize(tests.command[1] ?? ".")]);
  const code = roles.pythonFiles.filter(
    (path) => !roles.isTestCode(path) && !roles.isToolFile(path) && !runByCommand.has(path),
  );
  const isOwnPytest = tests.driver === "pytest" && settings.test_command !== undefined;
  const django = isOwnPytest ? undefined : djangoSettings(roles, tests, settings.env);
  const configured = settings.source_paths ?? mutmut.sourcePaths;
  const discovered = discoveredSources(roles, code);
  const found = configured.length > 0 ? configuredSources(roles, code, configured) : discovered;
  const lone = roles.pythonFiles.filter((path) => LONE_TEST_FILES.includes(basename(path)));
  const testPaths = mutmut.testPaths
    .map((path) => normalize(path).replace(/\/$/, ""))
    .filter((path) => tree.entries.has(path));
  const isInTestPath = (file: string) =>
    configured.length === 0 && testPaths.some((path) => isWithin(file, path));
  const sources = found.filter(isWantedBy(settings, mutmut)).filter((file) => !isInTestPath(file));
  return {
    sources,
    tests,
    needsPytestDjango: django !== undefined,
    testFiles: [ownTests, roles.testFiles, lone].find((files) => files.length > 0) ?? [],
    importRoots: unique([...found, ...discovered].map((path) => roles.importRoot(path))),
    pytestArguments: [
      ...(isOwnPytest
        ? tests.command.slice(3)
        : argumentsToFindTests(roles, sources, tests, django)),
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
