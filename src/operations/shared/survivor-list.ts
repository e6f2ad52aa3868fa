import { z } from "zod";
import type { Context } from "../../model/context.js";
import { isSurvivor, type JudgedMutant, statusSchema } from "../../model/mutant.js";
import { type Rank, rankSchema } from "../../model/rank.js";
import { shortened } from "../../model/wording.js";
import type { Results } from "./results.js";

const LONGEST_DIFF = 600;

export const mutantSchema = z.object({
  id: z.string(),
  file: z.string(),
  line: z.number(),
  function: z.string(),
  status: statusSchema,
  diff: z.string(),
  killedBy: z.string().optional(),
  note: z.string().optional(),
  acceptedBecause: z.string().optional(),
  unconfirmed: z.boolean().optional().describe("The verdict is mutmut's own."),
  stale: z.boolean().optional().describe("A later change may have altered the verdict."),
});
export type MutantEntry = z.infer<typeof mutantSchema>;

export const survivorSchema = mutantSchema.extend(rankSchema.shape);
export type Survivor = z.infer<typeof survivorSchema>;

export function describeMutant({ sources }: Results, mutant: JudgedMutant): MutantEntry {
  const { id, file, line, status, verdict } = mutant;
  return {
    id,
    file,
    line,
    function: mutant.function,
    status,
    diff: shortened(sources.diff(mutant), LONGEST_DIFF),
    killedBy: verdict?.killedBy,
    note: verdict?.note,
    acceptedBecause: mutant.acceptedBecause,
    unconfirmed: verdict?.runner === "mutmut" || undefined,
    stale: verdict?.stale || undefined,
  };
}

/** Ranks the survivors, accepted ones too, that have no stored rank. Call it before any lookup. */
export function ensureRanks({ ranks, mutants }: Results, context: Context): Promise<void> {
  return ranks.ensure(
    mutants.filter(({ status }) => isSurvivor(status) || status === "accepted"),
    context,
  );
}

/** By the rules alone, so it is the same on every machine. */
export function ruleRank({ ranks }: Results, mutant: JudgedMutant): Rank {
  return ranks.of(mutant);
}

/** Most material first, by the rules and the stored witnesses. */
export function rankMutants(
  results: Results,
  mutants: readonly JudgedMutant[],
): { mutant: JudgedMutant; rank: Rank }[] {
  return mutants
    .map((mutant) => ({ mutant, rank: ruleRank(results, mutant) }))
    .sort((a, b) => b.rank.score - a.rank.score);
}

/** One page of the survivors among `mutants`, most material first. */
export function listSurvivors(
  results: Results,
  mutants: readonly JudgedMutant[],
  page: { offset: number; limit: number },
): { total: number; survivors: Survivor[] } {
  const ranked = rankMutants(
    results,
    mutants.filter(({ status }) => isSurvivor(status)),
  );
  const shown = ranked.slice(page.offset, page.offset + page.limit);
  return {
    total: ranked.length,
    survivors: shown.map(({ mutant, rank }) => ({ ...describeMutant(results, mutant), ...rank })),
  };
}
