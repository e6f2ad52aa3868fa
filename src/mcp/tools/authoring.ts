import { z } from "zod";
import type { WrittenTests } from "../../author/test-writing.js";
import { parseInput } from "../../model/operation.js";
import { shortened } from "../../model/wording.js";
import { coverageTestsText, functionText, unitTestsText } from "../../text/authoring.js";
import { reviewText } from "../../text/review.js";
import type { Style } from "../../text/style.js";
import { reply, type ToolReply } from "../reply.js";
import { type Call, defineTool, RUNS_CODE } from "../tool.js";

const MOST = { kept: 40, bugs: 5, listed: 10, cases: 20, characters: 1200 };
/** These tools are not idempotent: each call asks the model anew, and may add another file. */
const ASKS_MODEL = { ...RUNS_CODE, idempotentHint: false };

const allowNetwork = z
  .boolean()
  .optional()
  .describe("Let the model's tests reach beyond loopback. Only if the user asks.");
const filePath = z.string().describe("A Python file in the project.");
const testParameters = {
  file_path: filePath,
  function_names: z
    .string()
    .optional()
    .describe("Space-separated functions or methods. Default: all."),
  framework: z
    .enum(["pytest", "unittest"])
    .optional()
    .describe("Default: what the project's tests use."),
  allow_network: allowNetwork,
};

/** Naming the project keeps the file inside it. */
async function placed(file: string, { where }: Call) {
  const { findRoot } = await import("../../project/root.js");
  return { ...where, project: findRoot(where.project), file };
}

async function testsInput(input: z.infer<z.ZodObject<typeof testParameters>>, call: Call) {
  const functions = input.function_names?.split(/[\s,]+/).filter(Boolean);
  return {
    ...(await placed(input.file_path, call)),
    functions,
    framework: input.framework,
    allowNetwork: input.allow_network,
  };
}

/** The start of each list, with the true totals beside them. */
function testsReply<T extends WrittenTests>(
  result: T,
  text: (result: T, style: Style) => string,
): ToolReply {
  const { kept, possibleBugs, rejected, missed, failingTests } = result;
  const bugs = possibleBugs.slice(0, MOST.bugs).map((bug) => ({
    ...bug,
    source: shortened(bug.source, MOST.characters),
    output: bug.output.slice(-MOST.characters),
  }));
  const data = {
    ...result,
    kept: kept.slice(0, MOST.kept),
    possibleBugs: bugs,
    rejected: rejected
      .slice(0, MOST.listed)
      .map((each) => ({ ...each, reason: shortened(each.reason, 400) })),
    missed: missed.slice(0, MOST.listed).map((gap) => ({
      ...gap,
      lines: gap.lines.slice(0, 2 * MOST.listed),
      branches: gap.branches.slice(0, MOST.listed),
    })),
    failingTests: failingTests.slice(0, MOST.listed),
    totals: {
      kept: kept.length,
      possibleBugs: possibleBugs.length,
      rejected: rejected.length,
      functionsMissed: missed.length,
    },
  };
  const more =
    possibleBugs.length > bugs.length &&
    `${possibleBugs.length - bugs.length} more tests fail. Use function_names to look at fewer functions.`;
  return reply(data, (style) => text({ ...result, possibleBugs: bugs }, style), more);
}

const reviewTool = defineTool({
  name: "mutation_testing_tool",
  title: "Review one file's tests",
  description:
    "Mutation-tests one file, even one with no tests: score, ranked gaps and what to test. If the server has a model, the file is sent to it for more tests.",
  parameters: {
    file_path: filePath,
    limit: z.int().min(1).max(50).default(10).describe("Gaps to list."),
    concern: z
      .string()
      .optional()
      .describe("The model plants bugs about this, to try the tests on."),
  },
  annotations: RUNS_CODE,
  async handle({ file_path, ...options }, call) {
    const { review } = await import("../../operations/review.js");
    const result = await review({ ...(await placed(file_path, call)), ...options }, call.context);
    const data = {
      ...result,
      functions: result.functions.slice(0, 2 * MOST.listed),
      notMutated: result.notMutated.slice(0, MOST.listed),
    };
    return reply(data, (style) => reviewText(result, style));
  },
});

const unitTestsTool = defineTool({
  name: "generate_unit_tests_tool",
  title: "Write unit tests",
  description:
    "Sends a file to the server's model for tests of each function, and writes those that pass to a new file. Reports coverage, mutation score, and failing tests as possible bugs.",
  parameters: testParameters,
  annotations: ASKS_MODEL,
  async handle(input, call) {
    const { unitTests } = await import("../../operations/unit-tests.js");
    const result = await unitTests(await testsInput(input, call), call.context);
    return testsReply(result, unitTestsText);
  },
});

const coverageTestsTool = defineTool({
  name: "generate_coverage_tests_tool",
  title: "Write tests for missed code",
  description:
    "Sends a file to the server's model for tests of uncovered lines and branches, and writes those that pass and add coverage to a new file.",
  parameters: testParameters,
  annotations: ASKS_MODEL,
  async handle(input, call) {
    const { coverageTests } = await import("../../operations/coverage-tests.js");
    const result = await coverageTests(await testsInput(input, call), call.context);
    return testsReply(result, coverageTestsText);
  },
});

const writeFunctionTool = defineTool({
  name: "create_python_function",
  title: "Write a function",
  description:
    "Has the server's model write one function, and returns it with each test case's result. Writes no file. Test cases must come from a person: never make them up. With none, the code is marked untested.",
  parameters: {
    requirement: z.string().describe("What the function must do, in full."),
    test_cases: z
      .array(
        z.object({
          inputs: z
            .record(z.string(), z.unknown())
            .describe("Keyword arguments. Every case has the same names."),
          expected: z.unknown().optional().describe("The return value, as any JSON value."),
          raises: z.string().optional().describe("Or the exception's class, such as ValueError."),
        }),
      )
      .optional()
      .describe("The user's own cases, at least one. The inputs' names become the parameters."),
    test_cases_json: z
      .string()
      .optional()
      .describe("The same list as JSON text. Needed for integers above 2**53."),
    tolerance: z
      .number()
      .min(0)
      .optional()
      .describe("How far floats may differ, relatively or absolutely. Default: not at all."),
  },
  usesProject: false,
  annotations: ASKS_MODEL,
  async handle({ requirement, test_cases, test_cases_json, tolerance }, { where, context }) {
    const { writeFunction, writeFunctionInput } = await import(
      "../../operations/write-function.js"
    );
    const input = parseInput(writeFunctionInput, {
      ...where,
      requirement,
      cases: test_cases,
      casesJson: test_cases_json,
      tolerance,
    });
    const result = await writeFunction(input, context);
    const failed = result.cases.filter(({ passed }) => !passed);
    const cases = [...failed, ...result.cases.filter(({ passed }) => passed)].slice(0, MOST.cases);
    const totals = { cases: result.cases.length, failed: failed.length };
    const page = { ...result, cases, totals };
    const more =
      totals.cases > cases.length &&
      `Showing ${cases.length} of ${totals.cases} cases; ${totals.failed} failed.`;
    return reply(page, (style) => functionText(page, style, totals.cases), more);
  },
});

export const AUTHORING_TOOLS = [reviewTool, unitTestsTool, coverageTestsTool, writeFunctionTool];
