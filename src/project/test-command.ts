// Which command runs a project's tests, and which driver can follow it.
import { basename, dirname, join } from "node:path";
import { unique } from "../model/collections.js";
import { MutsieveError } from "../model/errors.js";
import { shellLine } from "../model/shell.js";
import { isWithin, readText } from "../system/files.js";
import { hasPytestSettings } from "./config-files.js";
import type { FileRoles } from "./file-roles.js";

export interface TestCommand {
  /** The module of `python/mutsieve/drivers/` that runs it. */
  driver: "pytest" | "unittest" | "command";
  /** The program and its arguments. `python` is the project's interpreter. */
  command: string[];
  /** Where it runs, relative to the project. */
  folder: string;
  /** Why it was chosen, for `doctor`. */
  reason: string;
}

const PYTEST = ["python", "-m", "pytest"];
const PYTHON = /^python(3(\.\d+)?)?$/;
/** Flags that change only what Python prints or caches. Any other needs a process of its own. */
const IDLE_FLAG = /^-(B|u|W(a|all|always|d|default))$/;
const MODULES_OF_PROGRAMS = new Map([
  ["pytest", "pytest"],
  ["py.test", "pytest"],
  ["django-admin", "django"],
]);
const SCRIPTS = ["runtests.py", "run_tests.py"];
const USES_UNITTEST = /^\s*(import|from)\s.*\b(unittest|django)\b/m;
const USES_PYTEST = /^\s*(import|from)\s+pytest\b/m;
/** A test function, or a class of tests with no base. unittest finds neither. */
const PYTEST_STYLE = /^((async )?def test|class Test\w*(\(\))?:)/m;
const TEST_METHOD = /^\s+(async )?def test|^def load_tests\(/m;

const textOf = ({ root }: FileRoles, path: string) => readText(join(root, path)) ?? "";

/** Whether a file holds more than comments. */
export const hasCode = (roles: FileRoles, path: string) => /^\s*[^#\s]/m.test(textOf(roles, path));

/** The files with tests that unittest's discovery takes by their names. */
export function unittestFiles(roles: FileRoles): string[] {
  return roles.pythonFiles.filter(
    (path) => basename(path).startsWith("test") && TEST_METHOD.test(textOf(roles, path)),
  );
}

/** Django's script, in the project's folder or in the only one below it that has all the tests. */
export function manageScript(roles: FileRoles): string | undefined {
  if (roles.tree.entries.has("manage.py")) return "manage.py";
  const [script, other] = roles.pythonFiles.filter((path) => /^[^/]+\/manage\.py$/.test(path));
  const tests = script && !other ? [...roles.testFiles, ...unittestFiles(roles)] : [];
  const hasAll = tests.length > 0 && tests.every((path) => isWithin(path, dirname(script ?? "")));
  return hasAll ? script : undefined;
}

function runsUnittest(roles: FileRoles, script: string): boolean {
  const text = textOf(roles, script);
  return USES_UNITTEST.test(text) && !USES_PYTEST.test(text);
}

function configured(roles: FileRoles, given: string[]): TestCommand {
  const [program = "", ...rest] = given;
  const module = MODULES_OF_PROGRAMS.get(program);
  const start = rest.findIndex((each) => !IDLE_FLAG.test(each));
  const own = PYTHON.test(program) ? rest.slice(Math.max(0, start)) : [];
  const args = module ? ["-m", module, ...rest] : program.endsWith(".py") ? given : own;
  const [first = "", second = ""] = args;
  const script = first === "-m" ? `${second.replaceAll(".", "/")}.py` : first;
  if (first.endsWith(".py") && readText(join(roles.root, first)) === undefined)
    throw new MutsieveError(
      `test_command names ${first}, which is not in the project.`,
      "Give its path from the project's folder, under [tool.mutsieve] in pyproject.toml.",
    );
  const chosen = { folder: ".", reason: "test_command is set" };
  const command = ["python", ...args];
  if (first === "-m" && second === "pytest") return { ...chosen, driver: "pytest", command };
  const isKnown = first === "-m" && ["unittest", "django"].includes(second);
  if (isKnown || (script.endsWith(".py") && runsUnittest(roles, script)))
    return { ...chosen, driver: "unittest", command };
  const plain = program.endsWith(".py") ? command : given;
  return { ...chosen, driver: "command", command: plain };
}

/** Why the tests need pytest, if anything says so. */
function signOfPytest(roles: FileRoles, tests: string[]): string | undefined {
  const folders = unique([".", dirname(manageScript(roles) ?? ".")]);
  if (folders.some((folder) => hasPytestSettings(join(roles.root, folder))))
    return "the project has pytest settings";
  const conftest = roles.pythonFiles.find(
    (path) => basename(path) === "conftest.py" && hasCode(roles, path),
  );
  const isForPytest = (text: string) => USES_PYTEST.test(text) || PYTEST_STYLE.test(text);
  const file = conftest ?? tests.find((path) => isForPytest(textOf(roles, path)));
  return file && `${file} is written for pytest`;
}

/** The project's own command, where its files make that plain. */
function ownCommand(roles: FileRoles, tests: string[]): Omit<TestCommand, "driver"> | undefined {
  // Discovery enters only packages.
  const isFoundFrom = (folder: string, path: string): boolean =>
    dirname(path) === folder ||
    (dirname(path) !== "." && roles.isPackage(dirname(path)) && isFoundFrom(folder, dirname(path)));
  const manage = manageScript(roles);
  const folder = dirname(manage ?? ".");
  const isDjangos = manage && textOf(roles, manage).includes("execute_from_command_line");
  if (isDjangos && tests.some((path) => isFoundFrom(folder, path)))
    return { command: ["python", "manage.py", "test"], folder, reason: `${manage} is Django's` };
  const script = SCRIPTS.find((path) => runsUnittest(roles, path));
  if (script)
    return { command: ["python", script], folder: ".", reason: `${script} runs the tests` };
  const missed = tests.find(
    (path) =>
      /^def load_tests\(/m.test(textOf(roles, path)) ||
      !(roles.isTestFile(path) || /^tests?\.py$/.test(basename(path))),
  );
  if (manage || !missed) return undefined;
  const start = [".", dirname(missed)].find((each) =>
    unique([...tests, ...roles.testFiles]).every(
      (path) => basename(path).startsWith("test") && isFoundFrom(each, path),
    ),
  );
  if (start === undefined) return undefined;
  return {
    command: ["python", "-m", "unittest", "discover", ...(start === "." ? [] : ["-s", start])],
    folder: ".",
    reason: `pytest would miss tests in ${missed}`,
  };
}

export function findTestCommand(
  roles: FileRoles,
  given: string[] | undefined,
  hasPytestArguments: boolean,
): TestCommand {
  if (given) return configured(roles, given);
  const pytest = { driver: "pytest" as const, command: PYTEST, folder: "." };
  if (hasPytestArguments) return { ...pytest, reason: "the settings give pytest arguments" };
  const tests = hasPytestSettings(roles.root) ? [] : unittestFiles(roles);
  const reason = signOfPytest(roles, unique([...roles.testFiles, ...tests]));
  const own = reason === undefined && tests.length > 0 ? ownCommand(roles, tests) : undefined;
  if (own) return { driver: "unittest", ...own };
  return { ...pytest, reason: reason ?? "the project shows no other way to run its tests" };
}

/** What messages call the program that runs the tests. */
export function runnerName({ driver, command }: TestCommand): string {
  return driver === "pytest" ? "pytest" : `\`${shellLine(command)}\``;
}

/** Throws under a plain command, which mutsieve sees as one test. */
export function requireSingleTests(tests: TestCommand, what: string): void {
  if (tests.driver !== "command") return;
  throw new MutsieveError(
    `${what} needs single tests, and ${runnerName(tests)} only passes or fails as a whole.`,
    "Set test_command to the pytest, unittest or Django command that it runs.",
  );
}
