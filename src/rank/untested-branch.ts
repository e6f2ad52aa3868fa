import type { Mutant } from "../model/mutant.js";
import { LOWEST_SCORE, type Rank, type RuleRank } from "../model/rank.js";

export const UNTESTED_BRANCH: Rank = {
  tier: "material",
  score: LOWEST_SCORE.material,
  reasons: ["No test takes this branch, which does more than its mutants change."],
  rules: ["untested-branch"],
};

/**
 * The mutants of `raise Refused("Already paid")` change only wording, but if no test runs it, the
 * refusal itself is untested. Returns the one mutant of such a block that stands for the branch.
 */
export function branchRepresentative(
  block: readonly Mutant[],
  rankOf: (mutant: Mutant) => RuleRank,
): Mutant | undefined {
  if (block.some((mutant) => rankOf(mutant).tier === "material")) return undefined;
  return block
    .filter((mutant) => rankOf(mutant).inActingBranch)
    .sort((a, b) => rankOf(b).score - rankOf(a).score)[0];
}
