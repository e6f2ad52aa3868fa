import { LOWEST_SCORE, type Rank } from "../model/rank.js";
import type { Witness } from "../model/witness.js";
import { UNTESTED_BRANCH } from "./untested-branch.js";

const CONFIRMED_SCORE = 90;
/** A search that found nothing in fewer calls than this says nothing about a mutant. */
const MANY_CALLS = 50;
/** These rules foresee a difference, and doubt only that it is worth a test. */
const SLIGHT = ["sentence", "falsy-flag"];

/** How far a search with no witness moves a survivor towards the top or the bottom of its tier. */
function shareOf({ cause, calls }: Extract<Witness, { outcome: "none" }>): number {
  if (cause === "unrepeatable") return 0.5;
  if (calls < MANY_CALLS) return 0;
  return cause === "hidden" ? -0.25 : -0.5;
}

function withWitness({ tier, score, rules }: Rank): Pick<Rank, "tier" | "score"> {
  if (tier === "cosmetic" || rules.some((rule) => SLIGHT.includes(rule)))
    return { tier: "uncertain", score: LOWEST_SCORE.material - 2 };
  // The material scores keep their order within the ten points that are left.
  const above = Math.max(0, score - LOWEST_SCORE.material);
  return { tier: "material", score: CONFIRMED_SCORE + Math.round(above / 3) };
}

/** The rules' rank, corrected by a search for a call that tells the mutant from the original. */
export function refined(rank: Rank, witness: Witness | undefined): Rank {
  // A search tells what the mutant changes, and an untested branch matters whatever that is.
  if (!witness || witness.outcome === "skipped" || rank === UNTESTED_BRANCH) return rank;
  const { tier, score, reasons, rules } = rank;
  const reason = witness.description;
  if (witness.outcome === "found") {
    const found = withWitness(rank);
    const isRefuted = found.tier === "material" && tier !== "material";
    const kept = isRefuted ? { reasons: [], rules: [] } : rank;
    return { ...found, reasons: [reason, ...kept.reasons], rules: ["witness", ...kept.rules] };
  }
  if (score < LOWEST_SCORE.uncertain) return rank;
  if (witness.outcome === "wording") {
    // What the search takes for wording can be data, such as a code in an error's `repr`.
    const lowered: Pick<Rank, "tier" | "score"> =
      tier === "material"
        ? { tier: "uncertain", score: LOWEST_SCORE.uncertain + 10 }
        : { tier: "cosmetic", score: LOWEST_SCORE.uncertain - 1 };
    return { ...lowered, reasons: [reason], rules: ["wording-witness"] };
  }
  const share = shareOf(witness);
  if (share === 0) return rank;
  // Finding none proves nothing, so the mutant only moves within its tier.
  const highest = (tier === "material" ? CONFIRMED_SCORE : LOWEST_SCORE.material) - 1;
  const room = share > 0 ? highest - score : score - LOWEST_SCORE[tier];
  return {
    tier,
    score: Math.floor(score + share * room),
    reasons: [...reasons, reason],
    rules: [...rules, share > 0 ? "unsteady-difference" : "no-witness"],
  };
}
