import { runnersOf } from "../judge/plan/reach.js";
import type { Mutant } from "../model/mutant.js";
import { LOWEST_SCORE, type Rank, type RuleRank } from "../model/rank.js";
import type { FileUse } from "../model/suite.js";

export const UNTESTED_BRANCH: Rank = {
  tier: "material",
  score: LOWEST_SCORE.material,
  reasons: ["No test takes this branch, which does more than its mutants change."],
  rules: ["untested-branch"],
};

export const OTHER_ENVIRONMENT: Rank = {
  tier: "uncertain",
  score: LOWEST_SCORE.uncertain + 2,
  reasons: ["This branch is for another version, platform or set-up than the one under test."],
  rules: ["other-environment"],
};

/** Whether tests run the condition of a branch, and none enters the branch. */
export function isPassedOver(
  [condition, first, last]: NonNullable<RuleRank["fixedBranch"]>,
  use: FileUse | undefined,
): boolean {
  if (!use) return false;
  const isEntered = runnersOf(use, [first, last]).length > 0;
  return !isEntered && runnersOf(use, [condition, condition]).length > 0;
}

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
