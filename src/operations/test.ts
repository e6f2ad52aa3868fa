import { z } from "zod";
import { isUsageError } from "../judge/baseline/failing-suite.js";
import { observe } from "../judge/baseline/observation.js";
import { Pool } from "../judge/execute/pool.js";
import { MutsieveError } from "../model/errors.js";
import { operation, projectInput } from "../model/operation.js";
import { quotedTail } from "../model/wording.js";
import { driverArguments } from "../project/project.js";
import { projectPath } from "../project/root.js";
import { requireSingleTests, runnerName } from "../project/test-command.js";
import { withSession } from "../workspace/session.js";

export const testInput = projectInput.extend({
  selection: z
    .array(z.string())
    .default([])
    .describe("Test files, folders or pytest node ids. Default: all."),
  keyword: z.string().optional().describe("pytest's -k expression."),
  pytestArgs: z.array(z.string()).default([]),
});
export type TestInput = z.input<typeof testInput>;

export const testResult = z.object({
  ok: z.boolean(),
  passed: z.number(),
  failed: z.number(),
  skipped: z.number(),
  failures: z.array(z.object({ test: z.string(), message: z.string() })),
  seconds: z.number(),
});
export type TestResult = z.infer<typeof testResult>;

/** A selection as a path in the working copy, which pytest cannot take for an option. */
function inCopy(root: string, selection: string): string {
  const [path = "", ...names] = selection.split("::");
  return [`./${projectPath(root, path)}`, ...names].join("::");
}

/** Runs the project's tests with no mutant, in a working copy. */
export const test = operation(testInput, (input, context) =>
  withSession(input, context, async (session): Promise<TestResult> => {
    const { project, store } = session;
    const selection = input.selection.map((each) => inCopy(project.root, each));
    const { tests: command } = project.layout;
    if (selection.length > 0 || input.keyword !== undefined)
      requireSingleTests(command, "A selection");
    // Only pytest takes paths and ids as arguments.
    const named = command.driver === "pytest" ? selection : [];
    const only = named.length < selection.length ? selection.map((id) => id.slice(2)) : undefined;
    const isPath = (argument: string) =>
      project.tree.entries.has(argument.replace(/^\.\/|\/$|::.*/g, ""));
    const usual = [...driverArguments(project), ...(store.run.read()?.pytestArgs ?? [])].filter(
      (each) => selection.length === 0 || !isPath(each),
    );
    const keyword = input.keyword === undefined ? [] : [`-k=${input.keyword}`];
    const pool = new Pool(
      await session.workspace(),
      [...usual, ...keyword, ...input.pytestArgs, ...named],
      1,
      false,
      context,
    );
    context.onProgress?.({ stage: "Running the tests" });
    const run = await observe(pool.worker(), { only });
    const { observation, outcome } = run;
    const { tests, failures } = observation;
    if (isUsageError(pool, run) && failures.every((failure) => failure.test === "")) {
      throw new MutsieveError(
        `pytest refused the selection or its arguments:\n${quotedTail(outcome.output, 6)}`,
        "Give test files, folders or ids such as tests/test_cart.py::test_total.",
      );
    }
    if (tests.length === 0 && failures.length === 0)
      throw new MutsieveError(
        `${runnerName(command)} found no tests to run.`,
        "Check the selection, or add tests in files named test_*.py.",
      );
    const count = (wanted: string) => tests.filter((each) => each.outcome === wanted).length;
    return {
      ok: failures.length === 0,
      passed: count("passed"),
      failed: failures.length,
      skipped: count("skipped"),
      failures,
      seconds: outcome.seconds,
    };
  }),
);
