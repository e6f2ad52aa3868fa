import { z } from "zod";

export const checkSchema = z.object({
  rule: z.enum([
    "min_score",
    "min_score_by_path",
    "max_material_survivors",
    "baseline",
    "refuse_new_acceptances",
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
  /** The absolute path of an earlier JSON report. */
  baseline?: string;
  refuseNewAcceptances: boolean;
  /** Never set for a run without `--since`. */
  failOnUnchecked: boolean;
}

export function hasRules(rules: GateRules): boolean {
  return (
    (rules.minScore ?? rules.maxMaterialSurvivors ?? rules.baseline) !== undefined ||
    Object.keys(rules.minScoreByPath).length > 0 ||
    rules.failOnUnchecked
  );
}
