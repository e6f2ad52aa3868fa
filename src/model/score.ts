import { z } from "zod";
import type { Status } from "./mutant.js";
import { plural } from "./wording.js";

export const countsSchema = z.object({
  total: z.number(),
  killed: z.number(),
  timeout: z.number(),
  survived: z.number(),
  noCoverage: z.number(),
  accepted: z.number(),
  skipped: z.number(),
  pending: z.number(),
});
export type Counts = z.infer<typeof countsSchema>;

export const scoreSchema = z
  .number()
  .nullable()
  .describe("Percent of judged mutants that the tests detect; null when there are none.");

export function countStatuses(mutants: Iterable<{ status: Status }>): Counts {
  const counts = {
    total: 0,
    killed: 0,
    timeout: 0,
    survived: 0,
    noCoverage: 0,
    accepted: 0,
    skipped: 0,
    pending: 0,
  };
  for (const { status } of mutants) {
    counts.total++;
    counts[status]++;
  }
  return counts;
}

/** A percentage, not rounded. */
export function scoreOf({ killed, timeout, survived, noCoverage }: Counts): number | null {
  const judged = killed + timeout + survived + noCoverage;
  return judged === 0 ? null : (100 * (killed + timeout)) / judged;
}

/** "7 of 9 mutants detected, 1 accepted". */
export function tallyText(counts: Counts): string {
  const detected = counts.killed + counts.timeout;
  const judged = detected + counts.survived + counts.noCoverage;
  const apart = (["accepted", "skipped", "pending"] as const)
    .filter((status) => counts[status] > 0)
    .map((status) => `${counts[status]} ${status}`);
  const tally =
    judged === 0 ? "no mutants judged" : `${detected} of ${plural(judged, "mutant")} detected`;
  return [tally, ...apart].join(", ");
}

/** Rounds down, so that a score with survivors never reads 100%. */
export function formatScore(score: number | null): string {
  return score === null ? "n/a" : `${(Math.floor(score * 10 + 1e-9) / 10).toFixed(1)}%`;
}
