import { z } from "zod";
import { operation, projectInput } from "../model/operation.js";
import { analysisSchema, analyzeFile } from "../project/analysis.js";
import { locateFile, pythonFor } from "../project/target-file.js";

export const analyzeInput = projectInput.extend({
  file: z.string().min(1).describe("The Python file."),
});
export type AnalyzeInput = z.input<typeof analyzeInput>;

export const analyzeResult = analysisSchema.extend({ file: z.string() });
export type AnalyzeResult = z.infer<typeof analyzeResult>;

/** Describes a Python file from its syntax. It imports nothing, and writes nothing in the project. */
export const analyze = operation(analyzeInput, async (input, context): Promise<AnalyzeResult> => {
  const { root, path } = locateFile(input);
  const python = await pythonFor(root, input, context);
  const { source, ...analysis } = await analyzeFile(python, root, path, context);
  return { file: path, ...analysis };
});
