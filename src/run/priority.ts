import { groupBy } from "../model/collections.js";
import type { Mutant } from "../model/mutant.js";
import { LOWEST_SCORE, type Rank } from "../model/rank.js";

export interface Urgency<T> {
  /** An earlier run has done most of its work. */
  isBegun(mutant: T): boolean;
  isChanged(mutant: T): boolean;
  rankOf(mutant: T): Pick<Rank, "tier" | "score">;
}

/**
 * The order for a run that may not finish: changed code first, then by tier. Within a tier the
 * functions take turns, so that a short run sees something of each.
 */
export function byPriority<T extends Mutant>(
  mutants: readonly T[],
  urgency: Urgency<NoInfer<T>>,
): T[] {
  const entries = mutants
    .map((mutant) => {
      const { tier, score } = urgency.rankOf(mutant);
      const [begun, changed] = [Number(urgency.isBegun(mutant)), Number(urgency.isChanged(mutant))];
      return { mutant, begun, changed, tier: LOWEST_SCORE[tier], score };
    })
    .sort((a, b) => b.score - a.score);
  const rivals = groupBy(entries, ({ mutant, changed, tier }) =>
    [mutant.file, mutant.function, changed, tier].join(),
  );
  return [...rivals.values()]
    .flatMap((group) => group.map((entry, turn) => ({ ...entry, turn })))
    .sort(
      (a, b) =>
        b.begun - a.begun ||
        b.changed - a.changed ||
        b.tier - a.tier ||
        a.turn - b.turn ||
        b.score - a.score,
    )
    .map(({ mutant }) => mutant);
}
