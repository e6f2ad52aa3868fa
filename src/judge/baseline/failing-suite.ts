import { join } from "node:path";
import { ExitCode, MutsieveError } from "../../model/errors.js";
import { shellLine } from "../../model/shell.js";
import { listed, plural, quotedTail } from "../../model/wording.js";
import { runnerName, type TestCommand } from "../../project/test-command.js";
import type { Pool } from "../execute/pool.js";
import type { Failure, Observed } from "./observation.js";

const PYTEST_USAGE_ERROR = 4;

export class NoTestsError extends MutsieveError {
  constructor(tests: TestCommand) {
    const setting = tests.driver === "pytest" ? "pytest_args" : "test_command";
    super(
      `${runnerName(tests)} found no tests to run in this project.`,
      `Add tests (files named test_*.py), or say where they are: \`mutsieve run -- PATH\`, or ${setting} under [tool.mutsieve].`,
    );
  }
}

export function testsFail(
  failures: Failure[],
  fix: string,
  output = failures[0]?.message ?? "",
  runner = "The suite",
): MutsieveError {
  const names = failures.map(({ test }) => test).filter(Boolean);
  const heading =
    names.length > 0
      ? `${plural(names.length, "test fails", "tests fail")} with no mutant: ${listed(names, 20)}`
      : `${runner} fails with no mutant.`;
  return new MutsieveError(`${heading}\n${quotedTail(output, 30)}`, fix, ExitCode.TestsFail);
}

/** The error for a suite that fails with no mutant: its own output, and how to see it again. */
export function failingSuite(pool: Pool, run: Observed, failures: Failure[], fix: string) {
  const { root, python } = pool.worker().copy;
  const { layout, settings } = pool.workspace.project;
  const { driver, command, folder } = layout.tests;
  const [program = "", ...rest] = driver === "pytest" ? command.slice(0, 3) : command;
  const variables = { PYTHONHASHSEED: process.env.PYTHONHASHSEED ?? "0", ...settings.env };
  const line = [
    ...Object.entries(variables).map(([name, value]) => `${name}=${shellLine([value])}`),
    shellLine([program === "python" ? python : program, ...rest, ...pool.driverArguments]),
  ].join(" ");
  const [first] = failures;
  const hasSeveral = run.observation.failures.length > 1 && first?.test;
  const output = hasSeveral ? first.message : run.outcome.output;
  return testsFail(
    failures,
    `To repeat it in mutsieve's copy of the project:\n  cd ${shellLine([join(root, folder)])} && ${line}\n${fix}`,
    output.replaceAll(`${root}/`, ""),
    runnerName(layout.tests),
  );
}

export function isUsageError(pool: Pool, { outcome }: Observed): boolean {
  if (pool.conditions().driver !== "pytest") return false;
  return outcome.code === PYTEST_USAGE_ERROR && !outcome.output.includes("conftest");
}

/** The error for a suite that has not passed yet. */
export function brokenSuite(pool: Pool, run: Observed, failures: Failure[]): MutsieveError {
  if (isUsageError(pool, run)) {
    return new MutsieveError(
      `pytest refused its arguments or settings:\n${quotedTail(run.outcome.output, 10)}`,
      "Correct them, or install the plugin that they belong to.",
    );
  }
  const lacksModule = failures.some(({ message }) => message.includes("ModuleNotFoundError"));
  const canSkip =
    pool.conditions().driver !== "command" && failures.every(({ test }) => test !== "");
  const fix = lacksModule
    ? "Install the project's dependencies, or name its environment with --venv"
    : "Fix that first (`mutsieve test` shows the failures in full)";
  const ending = canSkip ? ", or pass --skip-failing to go on without these tests." : ".";
  const copies = pool.workspace.postgres.areUsed
    ? "\nThe tests ran on a copy of their PostgreSQL database. If they pass only on the database itself, list its server as disposable."
    : "";
  return failingSuite(pool, run, failures, fix + ending + copies);
}
