import { z } from "zod";

export const checkSchema = z.object({
  rule: z.enum([
    "min_score",
    "min_score_by_path",
    "max_material_survivors",
    "max_timeouts",
    "baseline",
    "refuse_new_acceptances",
    "refuse_lost_kills",
    "fail_on_unchecked",
    "whole_run",
  ]),
  passed: z.boolean(),
  message: z.string(),
});
export type Check = z.infer<typeof checkSchema>;

export interface GateRules {
  minScore?: number;
  minScoreByPath: Record<string, number>;
  maxMaterialSurvivors?: number;
  maxTimeouts?: number;
  /** The absolute path of an earlier JSON report. */
  baseline?: string;
  refuseNewAcceptances: boolean;
  /** This rule and the next are never set for a run without `--since`. */
  refuseLostKills: boolean;
  failOnUnchecked: boolean;
}

export function hasRules(rules: GateRules): boolean {
  return (
    (rules.minScore ?? rules.maxMaterialSurvivors ?? rules.maxTimeouts ?? rules.baseline) !==
      undefined ||
    Object.keys(rules.minScoreByPath).length > 0 ||
    rules.refuseLostKills ||
    rules.failOnUnchecked
  );
}
