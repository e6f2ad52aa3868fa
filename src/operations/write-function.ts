import { lstatSync, mkdtempSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { z } from "zod";
import {
  caseResultSchema,
  FunctionWriter,
  specificationSchema,
} from "../author/function-writer.js";
import { MutsieveError } from "../model/errors.js";
import { operation, projectInput } from "../model/operation.js";
import { writeNewFile } from "../new-tests/paths.js";
import { findInterpreter } from "../project/interpreter.js";
import { findRoot } from "../project/root.js";
import { Model } from "../provider/model.js";
import { modelInput } from "../provider/settings.js";
import { usageSchema } from "../provider/usage.js";
import { readText } from "../system/files.js";
import { withHelper } from "../system/helper.js";
import { removeForcibly } from "../workspace/mirror.js";

const MOST_CASE_BYTES = 4 << 20;

export const writeFunctionInput = projectInput.extend({
  ...modelInput,
  requirement: z.string().trim().min(1).max(50_000).describe("What the function must do."),
  cases: z
    .array(
      z.object({
        inputs: z.record(z.string(), z.json()),
        expected: z.json().optional(),
        raises: z.string().optional().describe("An exception's class."),
      }),
    )
    .optional()
    .describe("Written by a person. The inputs' names become the parameters."),
  casesJson: z.string().optional().describe("The cases as JSON text, which keeps numbers exact."),
  casesFile: z.string().min(1).optional().describe("A JSON file that holds the cases."),
  tolerance: z.number().min(0).default(0).describe("Relative or absolute, for floats."),
  output: z.string().min(1).optional().describe("A new file for the code, unless a case fails."),
});
export type WriteFunctionInput = z.input<typeof writeFunctionInput>;
type Parsed = z.output<typeof writeFunctionInput>;

export const writeFunctionResult = z.object({
  status: z
    .enum(["passed", "failed", "untested"])
    .describe(
      "Untested code had no cases: its syntax and signature were checked, and it never ran.",
    ),
  specification: specificationSchema,
  code: z.string(),
  cases: z.array(caseResultSchema),
  repairs: z.number(),
  output: z.string().optional().describe("The file that was written."),
  usage: usageSchema,
  modelFailure: z.string().optional().describe("Why the model made no more repairs."),
});
export type WriteFunctionResult = z.infer<typeof writeFunctionResult>;

function tooLarge(): MutsieveError {
  return new MutsieveError(
    `The cases are larger than ${MOST_CASE_BYTES >> 20} MB.`,
    "Give fewer, or smaller ones.",
  );
}

/** Refuses an integer that JavaScript has already rounded, since its case would be wrong. */
function refuseRounded(_: string, value: unknown): unknown {
  if (typeof value !== "number" || Math.abs(value) <= Number.MAX_SAFE_INTEGER) return value;
  throw new MutsieveError(
    `A number in the cases, about ${value}, is above 2**53, where JavaScript rounds whole numbers.`,
    "Give the cases as JSON text, which keeps them exact: test_cases_json over MCP, or casesJson or casesFile in the library.",
  );
}

/** The cases as JSON text, which Python parses itself: JavaScript would turn 1.0 into 1. */
function casesOf({ cases, casesJson, casesFile }: Parsed): string | undefined {
  if ([cases, casesJson, casesFile].filter((each) => each !== undefined).length > 1)
    throw new MutsieveError("The cases were given in more than one form.", "Give only one.");
  if (casesFile === undefined) {
    const text = casesJson ?? (cases && JSON.stringify(cases, refuseRounded));
    if ((text?.length ?? 0) > MOST_CASE_BYTES) throw tooLarge();
    return text;
  }
  if ((statSync(casesFile, { throwIfNoEntry: false })?.size ?? 0) > MOST_CASE_BYTES)
    throw tooLarge();
  const text = readText(casesFile);
  if (text !== undefined) return text;
  throw new MutsieveError(
    `The cases file ${casesFile} does not exist.`,
    "Give the path of a JSON file.",
  );
}

/** Has a model specify and write a function, and runs it on the cases. It needs no project. */
export const writeFunction = operation(
  writeFunctionInput,
  async (input, context): Promise<WriteFunctionResult> => {
    const model = Model.required(input, context, "Writing a function");
    const task = { ...input, cases: casesOf(input) };
    const output = input.output === undefined ? undefined : resolve(input.output);
    if (output && lstatSync(output, { throwIfNoEntry: false })) {
      throw new MutsieveError(
        `${input.output} already exists, and mutsieve overwrites nothing.`,
        "Name a new file.",
      );
    }
    const home = input.project === undefined ? process.cwd() : findRoot(input.project);
    const { executable } = await findInterpreter(home, input, context);
    const cwd = mkdtempSync(join(tmpdir(), "mutsieve-"));
    const options = { python: executable, flags: ["-I"], cwd, signal: context.signal };
    const written = await withHelper("author.function", options, async (helper) =>
      (await FunctionWriter.start(helper, model, task, context)).write(),
    ).finally(() => removeForcibly(cwd));
    const hasFailed = written.cases.some(({ passed }) => !passed);
    if (output && !hasFailed) writeNewFile(dirname(output), basename(output), written.code);
    return {
      status: hasFailed ? "failed" : written.cases.length > 0 ? "passed" : "untested",
      ...written,
      output: hasFailed ? undefined : output,
      usage: model.usage,
    };
  },
);
