import { z } from "zod";
import { auditText } from "../../text/audit.js";
import { tryText } from "../../text/trials.js";
import { reply } from "../reply.js";
import { defineTool, RUNS_CODE } from "../tool.js";

const MOST_MUTANTS = 25;
const MOST_LISTED = 20;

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

const auditTool = defineTool({
  name: "audit_tests",
  title: "Audit tests",
  description:
    "Names tests that kill no mutant, kill only by crashing or repeat others, and functions whose body can be removed unnoticed. Use it on tests that you wrote. Deletes nothing.",
  parameters: {
    target: z.string().optional().describe("A test file or id, or code whose tests to audit."),
    since: z.string().optional().describe("A git ref: only tests new or edited since."),
  },
  annotations: RUNS_CODE,
  async handle({ target, since }, { where, context }) {
    const { audit } = await import("../../operations/audit.js");
    const result = await audit({ ...where, since, targets: target ? [target] : [] }, context);
    const lists = Object.entries(result).flatMap(([name, value]) =>
      Array.isArray(value) && value.length > MOST_LISTED ? [{ name, value }] : [],
    );
    const data = {
      ...result,
      ...Object.fromEntries(lists.map(({ name, value }) => [name, value.slice(0, MOST_LISTED)])),
      ...(lists.length > 0 && {
        totals: Object.fromEntries(lists.map(({ name, value }) => [name, value.length])),
      }),
    };
    return reply(
      data,
      (style) => auditText(result, style, MOST_LISTED),
      lists.length > 0 && "Long lists are cut. Narrow the audit with target to see the rest.",
    );
  },
});

export const TRIAL_TOOLS = [tryTool, auditTool];
