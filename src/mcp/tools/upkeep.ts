import { z } from "zod";
import { AGENT_STYLE, paragraphs } from "../../text/style.js";
import { cleanText, doctorText, testText } from "../../text/upkeep.js";
import { splitWords } from "../run-options.js";
import { defineTool, RUNS_CODE } from "../tool.js";

const MOST_FAILURES = 5;

const testTool = defineTool({
  name: "run_tests",
  title: "Run the tests",
  description:
    "Runs the project's tests with no mutant, in a copy. Use it to check that a new test passes before you rerun a survivor.",
  parameters: {
    selection: z
      .string()
      .optional()
      .describe("Test files, folders or pytest node ids, separated by spaces. Default: all."),
    keyword: z.string().optional().describe("Only tests that match this pytest -k expression."),
  },
  annotations: RUNS_CODE,
  async handle({ selection, keyword }, { where, context }) {
    const { test } = await import("../../operations/test.js");
    const result = await test(
      { ...where, selection: splitWords(selection, where.project), keyword },
      context,
    );
    const page = { ...result, failures: result.failures.slice(0, MOST_FAILURES) };
    const more =
      result.failed > MOST_FAILURES &&
      `These are the first ${MOST_FAILURES} failures. Narrow the selection to see others.`;
    return { data: page, text: paragraphs(testText(page, AGENT_STYLE), more) };
  },
});

const doctorTool = defineTool({
  name: "check_setup",
  title: "Check the set-up",
  description:
    "Shows the interpreter, tools, sources and tests that were found, and each problem with its fix. Runs the tests once. Call it when a run fails to start.",
  parameters: {},
  annotations: RUNS_CODE,
  async handle(_, { where, context }) {
    const { doctor } = await import("../../operations/doctor.js");
    const result = await doctor(where, context);
    return { data: result, text: doctorText(result, AGENT_STYLE) };
  },
});

const cleanTool = defineTool({
  name: "clean_mutmut_cache",
  title: "Discard results",
  description:
    "Removes all stored verdicts, the working copies and what mutmut left in the project. Rarely needed: a run notices changes by itself.",
  parameters: {},
  annotations: {
    readOnlyHint: false,
    destructiveHint: true,
    idempotentHint: true,
    openWorldHint: false,
  },
  async handle(_, { where, context }) {
    const { clean } = await import("../../operations/clean.js");
    const result = await clean(where, context);
    return { data: result, text: cleanText(result) };
  },
});

export const UPKEEP_TOOLS = [testTool, doctorTool, cleanTool];
