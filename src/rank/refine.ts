import { LOWEST_SCORE, type Rank } from "../model/rank.js";
import type { Witness } from "../model/witness.js";
import { UNTESTED_BRANCH } from "./untested-branch.js";

const CONFIRMED_SCORE = 90;
/** A search that found nothing in fewer calls than this says nothing about a mutant. */
const MANY_CALLS = 50;

function withWitness({ tier, score, rules }: Rank): Pick<Rank, "tier" | "score"> {
  if (tier === "material") return { tier, score: CONFIRMED_SCORE + Math.floor(score / 9) };
  if (tier === "uncertain") return { tier: "material", score: score + 30 };
  // The rules knew that such a difference exists, and judged it not worth a test.
  if (tier === "cosmetic" || rules.includes("falsy-for-falsy"))
    return { tier: "uncertain", score: LOWEST_SCORE.material - 2 };
  return { tier: "material", score: LOWEST_SCORE.material + 5 };
}

/** The rules' rank, corrected by a search for a call that tells the mutant from the original. */
export function refined(rank: Rank, witness: Witness | undefined): Rank {
  // A search tells what the mutant changes, and an untested branch matters whatever that is.
  if (!witness || witness.outcome === "skipped" || rank === UNTESTED_BRANCH) return rank;
  const { tier, score, reasons, rules } = rank;
  const reason = witness.description;
  const isLow = score < LOWEST_SCORE.uncertain;
  if (witness.outcome === "found") {
    const kept = tier === "likely equivalent" ? { reasons: [], rules: [] } : rank;
    return {
      ...withWitness(rank),
      reasons: [reason, ...kept.reasons],
      rules: ["witness", ...kept.rules],
    };
  }
  if (isLow) return rank;
  if (witness.outcome === "wording") {
    const highestCosmetic = LOWEST_SCORE.uncertain - 1;
    return {
      tier: "cosmetic",
      score: highestCosmetic,
      reasons: [reason],
      rules: ["wording-witness"],
    };
  }
  if (witness.calls < MANY_CALLS) return rank;
  // Finding none proves nothing, so the mutant only moves down within its tier.
  return {
    tier,
    score: Math.floor((score + LOWEST_SCORE[tier]) / 2),
    reasons: [...reasons, reason],
    rules: [...rules, "no-witness"],
  };
}
