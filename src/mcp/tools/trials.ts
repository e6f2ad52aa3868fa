import { z } from "zod";
import { tryText } from "../../text/trials.js";
import { reply } from "../reply.js";
import { defineTool, RUNS_CODE } from "../tool.js";

const MOST_MUTANTS = 25;

const tryTool = defineTool({
  name: "try_mutants",
  title: "Try your own mutants",
  description:
    'Answers "if I made this change, would a test fail?" in a copy of the project, so never edit the source to find out. Gives each verdict, the killing test and its failure.',
  parameters: {
    mutants: z
      .array(
        z.object({
          file: z.string(),
          old: z.string(),
          new: z.string(),
          line: z.int().optional(),
          name: z.string().optional(),
        }),
      )
      .max(MOST_MUTANTS)
      .default([])
      .describe("Each is judged alone. `old` must stand once in the file, or on `line`."),
    diff: z.string().optional().describe("A unified diff, judged as one mutant."),
    revert: z.string().optional().describe("A fix's commit: do its tests fail without it?"),
    save: z.boolean().default(false).describe("Keep them in the project, to count in every run."),
  },
  annotations: RUNS_CODE,
  async handle({ mutants, diff, ...options }, { where, context }) {
    const { tryMutants } = await import("../../operations/try.js");
    const all = diff === undefined ? mutants : [...mutants, { diff }];
    const result = await tryMutants({ ...where, ...options, mutants: all }, context);
    return reply(result, (style) => tryText(result, style));
  },
});

export const TRIAL_TOOLS = [tryTool];
