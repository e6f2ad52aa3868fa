import { z } from "zod";

export const tierSchema = z.enum(["material", "uncertain", "cosmetic", "likely equivalent"]);
export type Tier = z.infer<typeof tierSchema>;

export const rankSchema = z.object({
  score: z.number().describe("How much the survivor matters, from 0 to 100."),
  tier: tierSchema,
  reasons: z.array(z.string()),
  rules: z.array(z.string()).describe("The names of the rules behind `reasons`."),
});
export type Rank = z.infer<typeof rankSchema>;

export const UNRANKED: Rank = {
  score: 50,
  tier: "uncertain",
  reasons: ["The rules could not read this change."],
  rules: ["unranked"],
};
