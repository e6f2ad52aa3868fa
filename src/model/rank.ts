import { z } from "zod";

export const tierSchema = z.enum(["material", "uncertain", "cosmetic", "likely equivalent"]);
export type Tier = z.infer<typeof tierSchema>;

export const LOWEST_SCORE: Record<Tier, number> = {
  material: 60,
  uncertain: 35,
  cosmetic: 15,
  "likely equivalent": 0,
};

export const rankSchema = z.object({
  score: z.number().describe("How much the survivor matters, from 0 to 100."),
  tier: tierSchema,
  reasons: z.array(z.string()),
  rules: z.array(z.string()).describe("The names of the rules behind `reasons`."),
});
export type Rank = z.infer<typeof rankSchema>;

/** What the rules say of one change, whether or not a test runs it. */
export const ruleRankSchema = rankSchema.extend({
  /** The change is slight, but in a branch that raises, returns or changes something. */
  inActingBranch: z.boolean().optional(),
  /** Under a condition that no caller can alter: its line, and the first and last of the branch. */
  fixedBranch: z.tuple([z.number(), z.number(), z.number()]).optional(),
});
export type RuleRank = z.infer<typeof ruleRankSchema>;

export const UNRANKED: Rank = {
  score: 50,
  tier: "uncertain",
  reasons: ["The rules could not read this change."],
  rules: ["unranked"],
};
