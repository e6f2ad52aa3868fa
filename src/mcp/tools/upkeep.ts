import { z } from "zod";
import { cleanText, doctorText, testText } from "../../text/upkeep.js";
import { reply } from "../reply.js";
import { splitWords } from "../run-options.js";
import { defineTool, RUNS_CODE } from "../tool.js";

const MOST_FAILURES = 5;

const testTool = defineTool({
  name: "run_tests",
  title: "Run the tests",
  description: "Runs tests with no mutant, in a copy. Check a new test with it before a rerun.",
  parameters: {
    selection: z.string().optional().describe("Space-separated paths or node ids. Default: all."),
    keyword: z.string().optional().describe("A pytest -k expression."),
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
    const next = result.ok && "Next: rerun_mutmut_on_survivor, if you added a test.";
    return reply(page, (style) => testText(page, style), more, next);
  },
});

const doctorTool = defineTool({
  name: "check_setup",
  title: "Check the set-up",
  description:
    "When a run fails to start: runs the tests once, and shows what was found and each problem with its fix.",
  parameters: {},
  annotations: RUNS_CODE,
  async handle(_, { where, context }) {
    const { doctor } = await import("../../operations/doctor.js");
    const result = await doctor(where, context);
    return reply(result, (style) => doctorText(result, style));
  },
});

const cleanTool = defineTool({
  name: "clean_mutmut_cache",
  title: "Discard results",
  description:
    "Removes all verdicts, working copies and mutmut's leftovers. Rarely needed: runs notice changes.",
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
    return reply(result, () => cleanText(result));
  },
});

export const UPKEEP_TOOLS = [testTool, doctorTool, cleanTool];
