import { z } from "zod";
import type { JudgedMutant } from "../model/mutant.js";
import type { Sources } from "../store/sources.js";

export const rankSchema = z.object({
  score: z.number().describe("How much the survivor matters, from 0 to 100."),
  tier: z.enum(["material", "uncertain", "cosmetic", "likely equivalent"]),
  reasons: z.array(z.string()),
});
export type Rank = z.infer<typeof rankSchema>;

const DIAGNOSTIC_CALL = /^\s*((self\.)?_?(log|logger|logging)\.\w+|print|pprint|debug)\(/i;

export function rankOf(mutant: JudgedMutant, sources: Sources): Rank {
  const statement = sources
    .functionOf(mutant)
    ?.statements.findLast(([first]) => first <= mutant.line);
  return DIAGNOSTIC_CALL.test(sources.get(mutant.file).lines.lines(statement?.[0] ?? mutant.line))
    ? { score: 10, tier: "cosmetic", reasons: ["It changes only logging or debug output."] }
    : { score: 50, tier: "uncertain", reasons: ["It changes the code's logic."] };
}
