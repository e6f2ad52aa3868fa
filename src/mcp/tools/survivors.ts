import { z } from "zod";
import type { SurvivorsResult } from "../../operations/survivors.js";
import { acceptText } from "../../text/acceptances.js";
import { showText, survivorsText } from "../../text/mutants.js";
import { withBriefSurvivors } from "../abridged.js";
import { reply } from "../reply.js";
import { defineTool, pageParameters, READS, RUNS_CODE } from "../tool.js";

const TEST_CAVEAT = "The example pins what the code does today. Check that this is intended.";

const mutationId = z.string().describe("An id, or a unique part of one.");

const searchSeconds = (usual: number) =>
  z
    .number()
    .min(0)
    .max(600)
    .default(usual)
    .describe("Time to search for exposing calls. 0 runs no code.");

const nextAfterList = ({ survivors, listing }: SurvivorsResult) =>
  survivors.length > 0 && listing !== "accepted" && "Next: show_mutant, or kill_survivors.";

const survivorsTool = defineTool({
  name: "show_survivors",
  title: "List survivors",
  description: "Every mutant that the tests miss, with its diff, most material first.",
  parameters: {
    ...pageParameters(20, 100),
    accepted: z.boolean().default(false).describe("List the accepted ones instead."),
  },
  annotations: READS,
  async handle(page, { where, context }) {
    const { survivors } = await import("../../operations/survivors.js");
    const result = withBriefSurvivors(await survivors({ ...where, ...page, all: true }, context));
    return reply(result, (style) => survivorsText(result, style), nextAfterList(result));
  },
});

const prioritizeTool = defineTool({
  name: "prioritize_survivors",
  title: "Rank survivors",
  description:
    "The gaps most worth a test: one survivor each, with the reason and any call that exposes it.",
  parameters: { ...pageParameters(10, 50), search_seconds: searchSeconds(20) },
  annotations: RUNS_CODE,
  async handle({ search_seconds, ...page }, { where, context }) {
    const { survivors } = await import("../../operations/survivors.js");
    const result = withBriefSurvivors(
      await survivors({ ...where, ...page, searchSeconds: search_seconds }, context),
    );
    const { survivors: listed, ...rest } = result;
    const prioritized = listed.map(({ id, reasons, ...survivor }) => ({
      mutant_id: id,
      reason: reasons.join(" "),
      ...survivor,
    }));
    return reply(
      { prioritized, ...rest, message: `Showing ${listed.length} of ${result.total}.` },
      (style) => survivorsText(result, style),
      nextAfterList(result),
    );
  },
});

const showTool = defineTool({
  name: "show_mutant",
  title: "Show a mutant",
  description:
    "What you need to kill one mutant: diff, function, a test that kills it or else the nearest test, and the file to extend.",
  parameters: { mutation_id: mutationId, search_seconds: searchSeconds(10) },
  annotations: RUNS_CODE,
  async handle({ mutation_id, search_seconds }, { where, context }) {
    const { show } = await import("../../operations/show.js");
    const result = await show(
      { ...where, id: mutation_id, searchSeconds: search_seconds },
      context,
    );
    // With a test to paste, another one and its fixtures would only double the reply.
    const hasTest = result.witness?.outcome === "found";
    const page = hasTest ? { ...result, nearestTest: undefined, caveat: TEST_CAVEAT } : result;
    return reply(page, (style) => showText(page, style));
  },
});

const acceptTool = defineTool({
  name: "accept_survivor",
  title: "Accept a survivor",
  description:
    "Takes a survivor out of the score, in mutsieve-accepted.toml. Only after the user has agreed to this mutant and reason. Never to reach a score or to avoid a hard test.",
  parameters: {
    mutation_id: mutationId,
    reason: z.string().describe("Why it needs no test. Reports show it."),
  },
  annotations: { ...READS, readOnlyHint: false },
  async handle({ mutation_id, reason }, { where, context }) {
    const { accept } = await import("../../operations/accept.js");
    const result = await accept({ ...where, ids: [mutation_id], reason }, context);
    return reply(result, (style) => acceptText(result, style));
  },
});

export const SURVIVOR_TOOLS = [survivorsTool, prioritizeTool, showTool, acceptTool];
