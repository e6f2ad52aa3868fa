import { z } from "zod";
import { isSurvivor, type JudgedMutant, statusSchema } from "../../model/mutant.js";
import { shortened } from "../../model/wording.js";
import { rankOf, rankSchema } from "../../rank/rank.js";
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
    unconfirmed: verdict?.runner === "mutmut" || undefined,
    stale: verdict?.stale || undefined,
  };
}

/** One page of the survivors among `mutants`, most material first. */
export function listSurvivors(
  results: Results,
  mutants: readonly JudgedMutant[],
  page: { offset: number; limit: number },
): { total: number; survivors: Survivor[] } {
  const ranked = mutants
    .filter(({ status }) => isSurvivor(status))
    .map((mutant) => ({ mutant, rank: rankOf(mutant, results.sources) }))
    .sort((a, b) => b.rank.score - a.rank.score);
  const shown = ranked.slice(page.offset, page.offset + page.limit);
  return {
    total: ranked.length,
    survivors: shown.map(({ mutant, rank }) => ({ ...describeMutant(results, mutant), ...rank })),
  };
}
