import { ExitCode, MutsieveError } from "../model/errors.js";
import { shellLine } from "../model/shell.js";
import { listed, plural, quotedTail } from "../model/wording.js";
import type { Failure, Observed } from "./observation.js";
import type { Pool } from "./pool.js";

const PYTEST_USAGE_ERROR = 4;

export class NoTestsError extends MutsieveError {
  constructor() {
    super(
      "pytest found no tests to run in this project.",
      "Add tests (files named test_*.py), or say where they are: `mutsieve run -- PATH`, or pytest_args under [tool.mutsieve].",
    );
  }
}

export function testsFail(
  failures: Failure[],
  fix: string,
  output = failures[0]?.message ?? "",
): MutsieveError {
  const names = failures.map(({ test }) => test).filter(Boolean);
  const heading =
    names.length > 0
      ? `${plural(names.length, "test fails", "tests fail")} with no mutant: ${listed(names, 20)}`
      : "pytest fails with no mutant.";
  return new MutsieveError(`${heading}\n${quotedTail(output, 30)}`, fix, ExitCode.TestsFail);
}

/** The error for a suite that fails with no mutant: pytest's own output, and how to see it again. */
export function failingSuite(pool: Pool, run: Observed, failures: Failure[], fix: string) {
  const { root, python } = pool.worker().copy;
  const command = shellLine([python, "-m", "pytest", ...pool.pytestArguments]);
  const [first] = failures;
  const hasSeveral = run.observation.failures.length > 1 && first?.test;
  const output = hasSeveral ? first.message : run.outcome.output;
  return testsFail(
    failures,
    `To repeat it in mutsieve's copy of the project:\n  cd ${shellLine([root])} && PYTHONHASHSEED=${shellLine([process.env.PYTHONHASHSEED ?? "0"])} ${command}\n${fix}`,
    output.replaceAll(`${root}/`, ""),
  );
}

export function isUsageError({ outcome }: Observed): boolean {
  return outcome.code === PYTEST_USAGE_ERROR && !outcome.output.includes("conftest");
}

/** The error for a suite that has not passed yet. */
export function brokenSuite(pool: Pool, run: Observed, failures: Failure[]): MutsieveError {
  if (isUsageError(run)) {
    return new MutsieveError(
      `pytest refused its arguments or settings:\n${quotedTail(run.outcome.output, 10)}`,
      "Correct them, or install the plugin that they belong to.",
    );
  }
  const lacksModule = failures.some(({ message }) => message.includes("ModuleNotFoundError"));
  const canSkip = failures.every(({ test }) => test !== "");
  const fix = lacksModule
    ? "Install the project's dependencies, or name its environment with --venv"
    : "Fix that first (`mutsieve test` shows the failures in full)";
  const ending = canSkip ? ", or pass --skip-failing to go on without these tests." : ".";
  return failingSuite(pool, run, failures, fix + ending);
}
