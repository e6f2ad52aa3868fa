import { basename, dirname, join, relative } from "node:path";
import { readText } from "../system/files.js";
import { DEFAULT_TEST_PATTERNS, LONE_TEST_FILES, type Survey } from "./survey.js";

const testFilesAre = (patterns: string[]) => ["-o", `python_files=${patterns.join(" ")}`];

/** The settings module of a Django project that has not been set up for pytest. */
export function djangoSettings({ root, tree, pytest }: Survey): string | undefined {
  const isSetUp = Object.keys(pytest).length > 0 || tree.entries.has("conftest.py");
  const manage = isSetUp ? undefined : readText(join(root, "manage.py"));
  return /DJANGO_SETTINGS_MODULE["']\s*,\s*["']([\w.]+)["']/.exec(manage ?? "")?.[1];
}

/** Whether pytest's usual import mode would give two test files one module name, as in a monorepo. */
function haveClashingNames(survey: Survey): boolean {
  const names = survey.testFiles
    .filter((path) => !/(^|\/)(\.[^/]+|build|dist)\//.test(path))
    .map((path) => {
      let top = dirname(path);
      while (top !== "." && survey.isPackage(top)) top = dirname(top);
      return { top, name: relative(top, path).split("/")[0] };
    });
  const homes = new Map(names.map(({ name, top }) => [name, top]));
  return names.some(({ name, top }) => homes.get(name) !== top);
}

/** What pytest must be told where, left to itself, it would find no tests or could not load them. */
export function argumentsToFindTests(survey: Survey, sources: string[]): string[] {
  const { pytest, testFiles, pythonFiles, root } = survey;
  const django = djangoSettings(survey);
  if (django) return [`--ds=${django}`, ...testFilesAre(["test*.py", "*_test.py"])];
  if (Object.keys(pytest).length === 0 && haveClashingNames(survey))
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
