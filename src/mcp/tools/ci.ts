import { join } from "node:path";
import { z } from "zod";
import { findRoot, projectPath } from "../../project/root.js";
import { gateText } from "../../text/gate.js";
import { withBriefSurvivors, withFewUnchecked } from "../abridged.js";
import { reply } from "../reply.js";
import { defineTool, pageParameters, READS } from "../tool.js";

const MOST_ACCEPTANCES = 10;

function inProject(project: string | undefined, path: string): string {
  const root = findRoot(project);
  return join(root, projectPath(root, path));
}

const gateTool = defineTool({
  name: "check_gate",
  title: "Check the CI gate",
  description:
    "Checks the last run_mutmut as CI would, and lists the survivors behind a failure. Rules not given come from [tool.mutsieve].",
  parameters: {
    min_score: z.number().min(0).max(100).optional().describe("The floor, in percent."),
    max_material_survivors: z.int().min(0).optional().describe("The limit on material survivors."),
    max_timeouts: z.int().min(0).optional().describe("The limit on timeouts."),
    refuse_lost_kills: z.boolean().optional().describe("After --since, a weakened test fails."),
    baseline: z.string().optional().describe("Path of an earlier JSON report. New survivors fail."),
    fail_on_unchecked: z
      .boolean()
      .optional()
      .describe("After --since, changed lines with no mutant fail."),
    ...pageParameters(10, 50),
  },
  annotations: READS,
  async handle({ baseline, limit, offset, ...given }, { where, context }) {
    const { gate } = await import("../../operations/gate.js");
    const rules = {
      minScore: given.min_score,
      maxMaterialSurvivors: given.max_material_survivors,
      maxTimeouts: given.max_timeouts,
      refuseLostKills: given.refuse_lost_kills,
      failOnUnchecked: given.fail_on_unchecked,
      baseline: baseline && inProject(where.project, baseline),
    };
    const result = await gate({ ...where, ...rules, limit, offset }, context);
    const totalNewAcceptances = result.newAcceptances.length;
    const page = {
      ...withFewUnchecked(withBriefSurvivors(result)),
      newAcceptances: result.newAcceptances.slice(0, MOST_ACCEPTANCES),
      totalNewAcceptances,
    };
    const more =
      totalNewAcceptances > MOST_ACCEPTANCES &&
      `${totalNewAcceptances - MOST_ACCEPTANCES} more new acceptances are in mutsieve-accepted.toml.`;
    return reply(page, (style) => gateText(page, style, offset), more);
  },
});

export const CI_TOOLS = [gateTool];
