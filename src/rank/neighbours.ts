import { isDetected, isSurvivor, type JudgedMutant, type Mutant } from "../model/mutant.js";
import type { Rank } from "../model/rank.js";

/** The rules give 62 to 71, so the verdicts weigh twice as much, and the sum stays below 90. */
const MOST_POINTS = 18;

/**
 * Raises a material survivor by the share of its statement's other mutants that survive too. If the
 * tests detect none of them, nothing checks the statement. If they detect all the others, this one
 * is more often equivalent.
 */
export function withNeighbours(rank: Rank, mutant: Mutant, inStatement: JudgedMutant[]): Rank {
  const others = inStatement.filter(({ fingerprint }) => fingerprint !== mutant.fingerprint);
  const survived = others.filter(({ status }) => isSurvivor(status)).length;
  const detected = others.filter(({ status }) => isDetected(status)).length;
  // One more of each keeps a lone mutant in the middle, and makes 5 of 5 count for more than 1 of 1.
  const score = rank.score + Math.round((MOST_POINTS * (survived + 1)) / (survived + detected + 2));
  if (detected > 0 || survived === 0) return { ...rank, score };
  return {
    ...rank,
    score,
    reasons: [...rank.reasons, "No mutant of this statement is killed."],
    rules: [...rank.rules, "unchecked-statement"],
  };
}
