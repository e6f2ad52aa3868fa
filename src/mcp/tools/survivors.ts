import { z } from "zod";
import { acceptText } from "../../text/acceptances.js";
import { showText, survivorsText } from "../../text/mutants.js";
import { AGENT_STYLE } from "../../text/style.js";
import { defineTool, pageParameters, READS, RUNS_CODE } from "../tool.js";

const mutationId = z.string().describe("The mutant's id, or any unambiguous part of it.");

const searchSeconds = (usual: number) =>
  z
    .number()
    .min(0)
    .max(600)
    .default(usual)
    .describe(
      "Time for finding witnesses, by calling the project's code in a sandbox. 0 runs nothing.",
    );

const survivorsTool = defineTool({
  name: "show_survivors",
  title: "List survivors",
  description:
    "Every mutant that the tests miss, uncovered ones included, with its diff. Most material first, a page at a time.",
  parameters: {
    ...pageParameters(20, 100),
    accepted: z
      .boolean()
      .default(false)
      .describe("List the accepted survivors instead, with their reasons."),
  },
  annotations: READS,
  async handle(page, { where, context }) {
    const { survivors } = await import("../../operations/survivors.js");
    const result = await survivors({ ...where, ...page, all: true }, context);
    return { data: result, text: survivorsText(result, AGENT_STYLE) };
  },
});

const prioritizeTool = defineTool({
  name: "prioritize_survivors",
  title: "Rank survivors",
  description:
    "The gaps most worth a test: one survivor for each, with a score, the reason and, where one is found, a call that exposes it.",
  parameters: { ...pageParameters(10, 50), search_seconds: searchSeconds(20) },
  annotations: RUNS_CODE,
  async handle({ search_seconds, ...page }, { where, context }) {
    const { survivors } = await import("../../operations/survivors.js");
    const result = await survivors({ ...where, ...page, searchSeconds: search_seconds }, context);
    const { survivors: listed, ...rest } = result;
    const prioritized = listed.map(({ id, reasons, ...survivor }) => ({
      mutant_id: id,
      reason: reasons.join(" "),
      ...survivor,
    }));
    return {
      data: { prioritized, ...rest, message: `Showing ${listed.length} of ${result.total}.` },
      text: survivorsText(result, AGENT_STYLE),
    };
  },
});

const showTool = defineTool({
  name: "show_mutant",
  title: "Show a mutant",
  description:
    "All that is needed to write a test for one mutant: its diff, its function, why it matters, a call that exposes it, the tests that reach it and the test file to extend.",
  parameters: { mutation_id: mutationId, search_seconds: searchSeconds(10) },
  annotations: RUNS_CODE,
  async handle({ mutation_id, search_seconds }, { where, context }) {
    const { show } = await import("../../operations/show.js");
    const result = await show(
      { ...where, id: mutation_id, searchSeconds: search_seconds },
      context,
    );
    return { data: result, text: showText(result, AGENT_STYLE) };
  },
});

const acceptTool = defineTool({
  name: "accept_survivor",
  title: "Accept a survivor",
  description:
    "Records in mutsieve-accepted.toml that a survivor is not worth killing, which takes it out of the score. Call it only after the user has agreed to accept this mutant, for this reason. Never use it to reach a score, or in place of a test that is hard to write.",
  parameters: {
    mutation_id: mutationId,
    reason: z
      .string()
      .describe("Why no test is worth writing, as agreed with the user. Every report shows it."),
  },
  annotations: { ...READS, readOnlyHint: false },
  async handle({ mutation_id, reason }, { where, context }) {
    const { accept } = await import("../../operations/accept.js");
    const result = await accept({ ...where, ids: [mutation_id], reason }, context);
    return { data: result, text: acceptText(result, AGENT_STYLE) };
  },
});

export const SURVIVOR_TOOLS = [survivorsTool, prioritizeTool, showTool, acceptTool];
