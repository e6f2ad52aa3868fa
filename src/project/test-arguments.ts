import { basename, dirname, join, relative } from "node:path";
import { readText } from "../system/files.js";
import { DEFAULT_TEST_PATTERNS, type FileRoles, LONE_TEST_FILES } from "./file-roles.js";
import { hasCode, manageScript, type TestCommand } from "./test-command.js";

const testFilesAre = (patterns: string[]) => ["-o", `python_files=${patterns.join(" ")}`];

/** The settings module of a Django project that has not been set up for pytest. */
export function djangoSettings(
  roles: FileRoles,
  { driver, command }: TestCommand,
  env: Record<string, string> = {},
): string | undefined {
  const isSetUp = Object.keys(roles.pytest).length > 0 || hasCode(roles, "conftest.py");
  if (isSetUp && driver === "pytest") return undefined;
  const script = driver === "unittest" && command[1]?.endsWith(".py") ? command[1] : undefined;
  const texts = [script, manageScript(roles)].map(
    (path) => path && readText(join(roles.root, path)),
  );
  const usual = /DJANGO_SETTINGS_MODULE["']\s*(?:,|\]\s*=)\s*["']([\w.]+)["']/.exec(texts.join());
  if (driver !== "unittest") return usual ? (env.DJANGO_SETTINGS_MODULE ?? usual[1]) : undefined;
  const given = /--settings[= ](\S+)/.exec(command.join(" "))?.[1];
  return given ?? env.DJANGO_SETTINGS_MODULE ?? usual?.[1];
}

/** Whether pytest's usual import mode would give two test files one module name, as in a monorepo. */
function haveClashingNames(roles: FileRoles): boolean {
  const names = roles.testFiles
    .filter((path) => !/(^|\/)(\.[^/]+|build|dist)\//.test(path))
    .map((path) => {
      let top = dirname(path);
      while (top !== "." && roles.isPackage(top)) top = dirname(top);
      return { top, name: relative(top, path).split("/")[0] };
    });
  const homes = new Map(names.map(({ name, top }) => [name, top]));
  return names.some(({ name, top }) => homes.get(name) !== top);
}

/** Extra arguments for a project in which plain pytest would not find or load the tests. */
export function argumentsToFindTests(
  roles: FileRoles,
  sources: string[],
  { driver }: TestCommand,
  django: string | undefined,
): string[] {
  const { pytest, testFiles, pythonFiles, root } = roles;
  const unittestNames = testFilesAre(["test*.py", "*_test.py"]);
  if (django) return [`--ds=${django}`, "-p_mutsieve.drivers.pytest_django", ...unittestNames];
  if (driver === "unittest") return unittestNames;
  if (Object.keys(pytest).length === 0 && haveClashingNames(roles))
    return ["--import-mode=importlib"];
  if (
    testFiles.length > 0 ||
    "python_files" in pytest ||
    String(pytest.addopts).includes("--doctest")
  )
    return [];
  if (pythonFiles.some((path) => LONE_TEST_FILES.includes(basename(path))))
    return testFilesAre([...DEFAULT_TEST_PATTERNS, ...LONE_TEST_FILES]);
  const documented = sources.filter((path) => />>> /.test(readText(join(root, path)) ?? ""));
  return documented.length > 0
    ? ["--doctest-modules", ...documented.map((path) => `./${path}`)]
    : [];
}
