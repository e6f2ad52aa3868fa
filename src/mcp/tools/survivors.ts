import { z } from "zod";
import { showText, survivorsText } from "../../text/mutants.js";
import { AGENT_STYLE } from "../../text/style.js";
import { defineTool, pageParameters, READS } from "../tool.js";

const survivorsTool = defineTool({
  name: "show_survivors",
  title: "List survivors",
  description:
    "Every mutant that the tests miss, uncovered ones included, with its diff. Most material first, a page at a time.",
  parameters: pageParameters(20, 100),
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
  description: "The survivors most worth a test, each with a score and the reason.",
  parameters: pageParameters(10, 50),
  annotations: READS,
  async handle(page, { where, context }) {
    const { survivors } = await import("../../operations/survivors.js");
    const result = await survivors({ ...where, ...page }, context);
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
  description: "One mutant: its diff, its function, its verdict and the tests that reach it.",
  parameters: {
    mutation_id: z.string().describe("The mutant's id, or any unambiguous part of it."),
  },
  annotations: READS,
  async handle({ mutation_id }, { where, context }) {
    const { show } = await import("../../operations/show.js");
    const result = await show({ ...where, id: mutation_id }, context);
    return { data: result, text: showText(result, AGENT_STYLE) };
  },
});

export const SURVIVOR_TOOLS = [survivorsTool, prioritizeTool, showTool];
