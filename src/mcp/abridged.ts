// A model pays for every token of a reply, so lists hold only what it takes to choose an entry.
import type { Unchecked } from "../model/unchecked.js";
import type { MutantEntry, Survivor } from "../results/survivor-list.js";

const MOST = { unchecked: 20, reasons: 2, similar: 1 };

/** A result with only the first of its unchecked lines, and their number. */
export function withFewUnchecked<T extends { unchecked?: Unchecked[] }>(
  result: T,
): T & { totalUnchecked?: number } {
  const { unchecked } = result;
  return unchecked
    ? { ...result, unchecked: unchecked.slice(0, MOST.unchecked), totalUnchecked: unchecked.length }
    : result;
}

/** `show_mutant` has the evidence. */
export function withoutEvidence<T extends MutantEntry>(mutant: T): T {
  return { ...mutant, method: undefined, ending: undefined, reused: undefined };
}

/** The strongest reasons come first, and `rules` still names every one. */
export function withBriefSurvivors<T extends { survivors: Survivor[] }>(result: T): T {
  const survivors = result.survivors.map((survivor) => ({
    ...withoutEvidence(survivor),
    reasons: survivor.reasons.slice(0, MOST.reasons),
    similar: survivor.similar?.slice(0, MOST.similar),
  }));
  return { ...result, survivors };
}
