import { z } from "zod";
import type { Context } from "../model/context.js";
import { MutsieveError } from "../model/errors.js";
import { operation, projectInput } from "../model/operation.js";
import { listed } from "../model/wording.js";
import { analyzeFile, functionsNamed } from "../project/analysis.js";
import { locateFile, pythonFor } from "../project/target-file.js";
import { BatchClient } from "../provider/batches.js";
import { Model } from "../provider/model.js";
import { modelInput } from "../provider/settings.js";
import { usageSchema } from "../provider/usage.js";
import {
  EXPECTATIONS,
  givenParameters,
  MOST_INPUTS,
  proposeInputs,
} from "../search/fuzz/proposals.js";
import { analyzeSnippet } from "../search/fuzz/snippet.js";
import { askHelper } from "../system/helper.js";

export const inputsInput = projectInput.extend({
  file: z.string().min(1).optional().describe("The Python file. Give this or `code`."),
  function: z.string().optional().describe("The function or method in `file`."),
  code: z.string().optional().describe("The function's source, or its body."),
  signature: z.string().max(10_000).optional().describe("The signature of the one in `code`."),
  count: z.int().min(1).max(MOST_INPUTS).default(5).describe("How many inputs."),
  ...modelInput,
});
export type InputsInput = z.input<typeof inputsInput>;

const inputSchema = z.object({
  args: z.array(z.json()).describe('A value that JSON cannot hold is {"python": its source}.'),
  kwargs: z.record(z.string(), z.json()),
  call: z.string(),
  description: z.string(),
  expected_behavior: z.enum(EXPECTATIONS),
  source: z.enum(["gemini", "model", "boundary"]),
});

export const inputsResult = z.object({
  function: z.string(),
  signature: z.string(),
  inputs: z.array(inputSchema).describe("Suggestions: none has been run."),
  usage: usageSchema.optional(),
});
export type InputsResult = z.infer<typeof inputsResult>;

async function findFunction(input: z.output<typeof inputsInput>, context: Context) {
  const { file, code, signature, function: name } = input;
  if (file === undefined && (code ?? signature) !== undefined) {
    const python = await pythonFor(input.project ?? process.cwd(), input, context);
    return { python, ...(await analyzeSnippet(python, code ?? "", signature, context)) };
  }
  if (file === undefined || name === undefined || code !== undefined) {
    throw new MutsieveError(
      "It is not clear which function to make inputs for.",
      "Give a file and a function's name (-f NAME), or else the function's code.",
    );
  }
  const { root, path } = locateFile({ project: input.project, file });
  const python = await pythonFor(root, input, context);
  const analysis = await analyzeFile(python, root, path, context);
  const found = functionsNamed(analysis, name, path);
  const names = new Set(found.map(({ qualifiedName }) => qualifiedName));
  const target = found.at(-1);
  if (target && names.size === 1) return { python, analysis, target };
  throw new MutsieveError(
    `"${name}" means several functions.`,
    `Name one: ${listed([...names], 20)}.`,
  );
}

/** Suggests inputs for one function, from a model if one is set. It runs none of the code. */
export const inputs = operation(inputsInput, async (input, context): Promise<InputsResult> => {
  const { count } = input;
  const { python, analysis, target } = await findFunction(input, context);
  const parameters = givenParameters(target);
  const model = parameters.length > 0 ? Model.optional(input, context) : undefined;
  const client = model && new BatchClient(model);
  const proposed = client && (await proposeInputs(client, analysis, [target], count));
  if (client?.failure) throw client.failure;
  const { name, line, qualifiedName, signature } = target;
  const proposals = proposed?.get(target) ?? [];
  const origin = model?.usage.provider === "gemini" ? "gemini" : "model";
  const reply = await askHelper(
    "search.fuzz.suggestions",
    { source: analysis.source, name, line, parameters, proposals, count, origin },
    inputsResult.pick({ inputs: true }),
    { python, signal: context.signal },
  );
  return { function: qualifiedName, signature, inputs: reply.inputs, usage: model?.usage };
});
