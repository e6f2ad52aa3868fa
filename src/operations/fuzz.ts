import { randomInt } from "node:crypto";
import { dirname, resolve } from "node:path";
import { z } from "zod";
import { MutsieveError, throwIfAborted } from "../model/errors.js";
import { operation, projectInput } from "../model/operation.js";
import {
  type Analysis,
  type AnalyzedFunction,
  analyzeFile,
  functionsNamed,
} from "../project/analysis.js";
import { importName } from "../project/layout.js";
import { locateFile, pythonFor, withOwnFolder } from "../project/target-file.js";
import { BatchClient } from "../provider/batches.js";
import { Model } from "../provider/model.js";
import { modelInput } from "../provider/settings.js";
import { usageSchema } from "../provider/usage.js";
import { type FuzzPlan, fuzzInCopy } from "../search/fuzz/driver.js";
import {
  crashSchema,
  doubtSchema,
  type FunctionLine,
  type Fuzzed,
  functionLineSchema,
  functionLines,
  groupFindings,
  isExercised,
} from "../search/fuzz/findings.js";
import { fuzzWithFixtures } from "../search/fuzz/fixtures.js";
import { explainCrashes, MOST_INPUTS, proposeInputs } from "../search/fuzz/proposals.js";
import { hostSettings } from "../search/host.js";
import { isFolder, writeAtomically } from "../system/files.js";
import { type Session, withSession } from "../workspace/session.js";
import { ensureTool } from "../workspace/tools.js";

const MODEL_INPUTS = { forFunction: 20, forFile: 10 };

export const fuzzInput = projectInput.extend({
  file: z.string().min(1).describe("The Python file."),
  function: z.string().optional().describe("One function, method or class. Default: all."),
  modelInputs: z
    .int()
    .min(0)
    .max(MOST_INPUTS)
    .optional()
    .describe("Inputs from the model for each function. Default: 20 for one, 10 for a file."),
  calls: z
    .int()
    .min(1)
    .max(100_000)
    .default(200)
    .describe(
      "Generated calls for each function, and how many changes of them in a row may reach nothing new.",
    ),
  fixtures: z
    .boolean()
    .default(true)
    .describe("Reach what plain calls do not by varying the project's tests."),
  timeout: z.number().min(0.05).max(600).default(1).describe("CPU seconds for one call."),
  seed: z.int().min(0).optional().describe("Repeats a run. Default: a new one."),
  output: z.string().min(1).optional().describe("A file to write the result to, as JSON."),
  ...modelInput,
});
export type FuzzInput = z.input<typeof fuzzInput>;

export const fuzzResult = z.object({
  version: z.literal(1),
  file: z.string(),
  seed: z.int(),
  totals: z.object({
    functions: z.int().describe("Those that were called."),
    skipped: z.int(),
    exercised: z.int().describe("Those whose body ran, and returned or crashed."),
    lines: z.int().describe("Of all the functions, skipped ones too."),
    reachedLines: z.int(),
    calls: z.int(),
    crashes: z.int(),
    doubts: z.int(),
  }),
  crashes: z.array(crashSchema),
  doubts: z.array(doubtSchema).describe("Failures that are often no bug."),
  functions: z.array(functionLineSchema),
  usage: usageSchema.optional(),
  modelProblem: z.string().optional().describe("Why the model's part is missing or incomplete."),
});
export type FuzzResult = z.infer<typeof fuzzResult>;

function checkOutput(output: string | undefined): void {
  if (output === undefined) return;
  const problem = !isFolder(dirname(resolve(output)))
    ? "its folder does not exist"
    : isFolder(output)
      ? "it is a folder"
      : /\.py[iw]?$/.test(output) && "it is the name of a Python file";
  if (!problem) return;
  throw new MutsieveError(
    `Cannot write the result to ${output}: ${problem}.`,
    "Give a name such as fuzz.json.",
  );
}

/** Of definitions that share a name, such as overloads, only the last one exists at run time. */
function targetsIn(analysis: Analysis, name: string | undefined, path: string): AnalyzedFunction[] {
  const named =
    name === undefined
      ? analysis.functions.filter(({ isNested }) => !isNested)
      : functionsNamed(analysis, name, path);
  return [...new Map(named.map((each) => [`${each.qualifiedName} ${each.kind}`, each])).values()];
}

async function hypothesisFor({ project, context }: Session) {
  try {
    return await ensureTool(project.interpreter, "hypothesis", context);
  } catch (error) {
    throwIfAborted(context.signal);
    if (!(error instanceof MutsieveError)) throw error;
    context.onNotice?.(`${error.message}\nGoing on with boundary values alone.`);
    return undefined;
  }
}

async function fuzzInProject(
  session: Session,
  given: Omit<FuzzPlan, "module" | "sources" | "canDraw" | "isUnittest">,
  usesFixtures: boolean,
): Promise<Fuzzed[]> {
  const hypothesis = await hypothesisFor(session);
  const copy = (await session.workspace(hypothesis ? [hypothesis] : [])).copy();
  const { project, context } = session;
  const module = importName(project.layout, given.path);
  const isUnittest = project.layout.tests.driver === "unittest";
  const sources = { ...hostSettings(project).sources, [given.path]: module };
  const plan = { ...given, module, sources, isUnittest, canDraw: Boolean(hypothesis) };
  const { fuzzed, importProblem } = await fuzzInCopy(copy, plan, context);
  const all =
    usesFixtures && project.layout.testFiles.length > 0 && project.layout.tests.driver !== "command"
      ? await fuzzWithFixtures(copy, project, plan, fuzzed, context)
      : fuzzed;
  // Some modules, such as Django's models, can only be imported once the tests have set things up.
  if (importProblem && all.every(({ reply }) => "skipped" in reply)) throw importProblem;
  return all;
}

/** Calls a file's functions with many inputs, in confined processes, and reports what crashed. */
export const fuzz = operation(fuzzInput, async (input, context): Promise<FuzzResult> => {
  checkOutput(input.output);
  const { root, path } = locateFile(input);
  const python = await pythonFor(root, input, context);
  const analysis = await analyzeFile(python, root, path, context);
  const targets = targetsIn(analysis, input.function, path);
  const isNamed = input.function !== undefined;
  const count = input.modelInputs ?? MODEL_INPUTS[isNamed ? "forFunction" : "forFile"];
  const model = count > 0 ? Model.optional(input, context) : undefined;
  const client = model && new BatchClient(model);
  const seed = input.seed ?? randomInt(1_000_000);

  if (client) context.onProgress?.({ stage: "Asking the model for inputs" });
  const proposals = client ? await proposeInputs(client, analysis, targets, count) : new Map();
  const plan = {
    path,
    analysis,
    targets,
    proposals,
    seed,
    calls: input.calls,
    seconds: input.timeout,
  };
  const fuzzed = await withOwnFolder({ root, path }, (project) =>
    withSession(
      project === root ? { ...input, project } : { project, python },
      context,
      (session) => fuzzInProject(session, plan, input.fixtures),
    ),
  );
  const { crashes, doubts } = groupFindings(fuzzed, isNamed);
  const explained = client && (await explainCrashes(client, analysis, crashes));

  const functions = functionLines(fuzzed, crashes);
  const skipped = functions.filter(({ status }) => status === "skipped").length;
  const sum = (count: (line: FunctionLine) => number) =>
    functions.reduce((total, line) => total + count(line), 0);
  const result: FuzzResult = {
    version: 1,
    file: path,
    seed,
    totals: {
      functions: functions.length - skipped,
      skipped,
      exercised: functions.filter(isExercised).length,
      lines: sum(({ lines }) => lines),
      reachedLines: sum(({ lines, missedLines }) => lines - missedLines.length),
      calls: sum(({ calls }) => calls),
      crashes: crashes.length,
      doubts: doubts.length,
    },
    crashes: explained ?? crashes,
    doubts,
    functions,
    usage: model?.usage,
    modelProblem: client?.failure?.message,
  };
  if (input.output) writeAtomically(input.output, `${JSON.stringify(result, undefined, 2)}\n`);
  return result;
});
