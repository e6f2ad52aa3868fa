import { z } from "zod";
import { shortened } from "../../model/wording.js";
import type { FuzzInput } from "../../operations/fuzz.js";
import type { AnalyzedFunction } from "../../project/analysis.js";
import { findRoot } from "../../project/root.js";
import { analysisText, fuzzText, inputsText } from "../../text/fuzzing.js";
import { paragraphs } from "../../text/style.js";
import { reply, type ToolReply } from "../reply.js";
import { type Call, defineTool, pageParameters, READS, RUNS_CODE } from "../tool.js";

/** Characters of JSON, so that a reply stays under about 8,000 tokens. */
const ROOM = { functions: 17_000, crashes: 12_000, lines: 8000, lesser: 3500, inputs: 22_000 };
const MOST_POINTS = 25;

const filePath = z.string().describe("A Python file in the project.");
const repeatParameters = {
  seed: z.int().min(0).optional().describe("Repeats the run that had this seed."),
  offset: z.int().min(0).default(0).describe("Crashes to skip. Needs the seed."),
};

/** Names the project explicitly, so that a file argument cannot lead outside it. */
const confined = ({ where }: Call) => ({ ...where, project: findRoot(where.project) });

/** The first items that fit, and at least one. */
function fitting<T>(items: T[], characters: number): T[] {
  let used = 0;
  return items.filter((item, index) => {
    used += JSON.stringify(item).length;
    return index === 0 || used <= characters;
  });
}

function withShortDocstring<T extends { docstring: string | null }>(item: T): T {
  return { ...item, docstring: item.docstring && shortened(item.docstring, 400) };
}

function abridged(described: AnalyzedFunction): AnalyzedFunction {
  const { branches, loops, exceptionPaths, returns } = described;
  return {
    ...withShortDocstring(described),
    branches: branches.slice(0, MOST_POINTS),
    loops: loops.slice(0, MOST_POINTS),
    exceptionPaths: exceptionPaths.slice(0, MOST_POINTS),
    returns: returns.slice(0, MOST_POINTS),
  };
}

const analyzeTool = defineTool({
  name: "analyze_python_code",
  title: "Analyze a Python file",
  description: `Lists a file's imports, classes and functions, with signatures, docstrings, and up to ${MOST_POINTS} each of branches, loops, exception paths and returns. Runs nothing.`,
  parameters: { file_path: filePath, ...pageParameters(40, 200) },
  annotations: READS,
  async handle({ file_path: file, limit, offset }, call) {
    const { analyze } = await import("../../operations/analyze.js");
    const result = await analyze({ ...confined(call), file }, call.context);
    const { imports, classes, functions } = result;
    const totals = {
      imports: imports.length,
      classes: classes.length,
      functions: functions.length,
    };
    const shown = fitting(functions.slice(offset, offset + limit).map(abridged), ROOM.functions);
    const end = offset + shown.length;
    const nextOffset = end < functions.length ? end : undefined;
    // Each page has the classes that begin among its functions.
    const from = offset === 0 ? 0 : (functions[offset - 1]?.line ?? Number.POSITIVE_INFINITY);
    const to = (nextOffset && shown.at(-1)?.line) ?? Number.POSITIVE_INFINITY;
    const begun = classes.filter(({ line }) => line > from && line <= to).map(withShortDocstring);
    const page = {
      ...withShortDocstring(result),
      imports: offset === 0 ? fitting(imports, ROOM.lesser) : [],
      classes: fitting(begun, 2 * ROOM.lesser),
      functions: shown,
    };
    const more =
      nextOffset !== undefined &&
      `${functions.length - end} more functions: call again with offset=${end}.`;
    return reply(
      { ...page, totals, nextOffset },
      (style) => analysisText(page, style, totals),
      more,
    );
  },
});

async function fuzzReply(input: FuzzInput, offset: number, call: Call): Promise<ToolReply> {
  const { fuzz } = await import("../../operations/fuzz.js");
  const result = await fuzz({ ...confined(call), ...input }, call.context);
  const briefDoubts = result.doubts.map(({ traceback, test, ...brief }) => brief);
  const byInterest = result.functions.toSorted(
    (a, b) =>
      b.crashes - a.crashes ||
      Number(a.status === "ok") - Number(b.status === "ok") ||
      b.missedLines.length - a.missedLines.length,
  );
  const page = {
    ...result,
    crashes: fitting(result.crashes.slice(offset), ROOM.crashes),
    doubts: fitting(briefDoubts, ROOM.lesser),
    functions: fitting(byInterest, ROOM.lines),
  };
  const end = offset + page.crashes.length;
  const isAbridged =
    page.doubts.length < briefDoubts.length || page.functions.length < byInterest.length;
  const more = paragraphs(
    end < result.crashes.length &&
      `${result.crashes.length - end} more crashes: call again with seed=${result.seed} and offset=${end}.`,
    isAbridged &&
      "Some doubts or functions without crashes are not listed. Name a function to see its own.",
  );
  return reply({ ...page, more: more || undefined }, (style) =>
    paragraphs(fuzzText(page, style), more),
  );
}

const FUZZING =
  "confined, in a copy. Gives each crash shrunk, with a regression test. If the server has a model, the code is sent to it.";
const FUZZES = { ...RUNS_CODE, idempotentHint: false };

const fuzzFunctionTool = defineTool({
  name: "fuzz_test_function_tool",
  title: "Fuzz one function",
  description: `Calls one function or method with boundary and random inputs, ${FUZZING}`,
  parameters: {
    file_path: filePath,
    function_name: z.string().describe("A function, a method such as Stack.push, or a class."),
    ...repeatParameters,
  },
  annotations: FUZZES,
  handle: ({ file_path, function_name, seed, offset }, call) =>
    fuzzReply({ file: file_path, function: function_name, seed }, offset, call),
});

const fuzzFileTool = defineTool({
  name: "fuzz_python_file",
  title: "Fuzz a file",
  description: `Calls every function and method of a file with boundary and random inputs, ${FUZZING}`,
  parameters: {
    file_path: filePath,
    num_tests: z
      .int()
      .min(0)
      .max(100)
      .default(10)
      .describe("Inputs from the model for each function."),
    specific_function: z.string().optional().describe("Only this function, method or class."),
    ...repeatParameters,
  },
  annotations: FUZZES,
  handle: ({ file_path, num_tests, specific_function, seed, offset }, call) =>
    fuzzReply(
      { file: file_path, function: specific_function, modelInputs: num_tests, seed },
      offset,
      call,
    ),
});

const inputsTool = defineTool({
  name: "generate_test_inputs",
  title: "Suggest inputs",
  description:
    "Suggests normal, edge-case and error inputs for a function. Runs nothing. If the server has a model, the code is sent to it.",
  parameters: {
    function_code: z.string().describe("The function's source."),
    function_signature: z
      .string()
      .optional()
      .describe(
        "Such as `def area(r: float)`. Needed if the code is a bare body, or has several functions.",
      ),
    num_tests: z.int().min(1).max(100).default(5).describe("How many inputs."),
  },
  annotations: { ...READS, idempotentHint: false, openWorldHint: true },
  async handle({ function_code, function_signature, num_tests }, { where, context }) {
    const { inputs } = await import("../../operations/inputs.js");
    const result = await inputs(
      { ...where, code: function_code, signature: function_signature, count: num_tests },
      context,
    );
    const page = { ...result, inputs: fitting(result.inputs, ROOM.inputs) };
    const leftOut = result.inputs.length - page.inputs.length;
    const more = leftOut > 0 && `${leftOut} more inputs did not fit in this reply.`;
    return reply({ ...page, leftOut }, (style) => inputsText(page, style), more);
  },
});

export const FUZZING_TOOLS = [analyzeTool, fuzzFunctionTool, fuzzFileTool, inputsTool];
