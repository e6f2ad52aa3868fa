import { z } from "zod";
import type { Context } from "../model/context.js";
import { endingSchema, methodSchema } from "../model/evidence.js";
import { isDetected, isSurvivor, type JudgedMutant, statusSchema } from "../model/mutant.js";
import { type Rank, rankSchema } from "../model/rank.js";
import { shortened } from "../model/wording.js";
import { type Gap, groupIntoGaps, type Ranked } from "../rank/gaps.js";
import { refined } from "../rank/refine.js";
import type { Results } from "./results.js";

const LONGEST_DIFF = 600;
const SIMILAR_SHOWN = 3;

export const mutantSchema = z.object({
  id: z.string(),
  file: z.string(),
  line: z.number(),
  function: z.string(),
  status: statusSchema,
  diff: z.string(),
  killedBy: z.string().optional(),
  method: methodSchema.optional(),
  ending: endingSchema.optional(),
  reused: z.boolean().optional().describe("The verdict has outlived a change to the project."),
  note: z.string().optional(),
  acceptedBecause: z.string().optional(),
  unconfirmed: z.boolean().optional().describe("The verdict is mutmut's own."),
  stale: z.boolean().optional().describe("A later change may have altered the verdict."),
});
export type MutantEntry = z.infer<typeof mutantSchema>;

/** The first survivor of a gap has `similarCount`, and the others have `gap`. */
export const gapFields = {
  similarCount: z
    .number()
    .optional()
    .describe("Other survivors that the same test would probably kill."),
  gap: z.string().optional().describe("The survivor whose test would probably kill this one too."),
};
type GapFields = z.infer<z.ZodObject<typeof gapFields>>;

export const survivorSchema = mutantSchema.extend({
  ...rankSchema.shape,
  ...gapFields,
  similar: z.array(z.string()).optional().describe("The first of those."),
  uncoveredLines: z
    .tuple([z.number(), z.number()])
    .optional()
    .describe("The first and last line of the block that no test runs."),
});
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
    method: verdict?.method,
    ending: verdict?.ending,
    reused: verdict?.reused || undefined,
    note: verdict?.note,
    acceptedBecause: mutant.acceptedBecause,
    unconfirmed: verdict?.runner === "mutmut" || undefined,
    stale: verdict?.stale || undefined,
  };
}

/** Ranks the mutants that were not detected and have no stored rank. Call it before any lookup. */
export function ensureRanks({ ranks, mutants }: Results, context: Context): Promise<void> {
  return ranks.ensure(
    mutants.filter(({ status }) => status !== "pending" && !isDetected(status)),
    context,
  );
}

/** A mutant's rank by the rules and the verdicts alone, which is the same on every machine. */
export function ruleRank({ ranks }: Results, mutant: JudgedMutant): Rank {
  return ranks.of(mutant);
}

/** A mutant's rank by the rules and the stored witness. */
export function rankOf(results: Results, mutant: JudgedMutant): Rank {
  return refined(ruleRank(results, mutant), results.witnesses().get(mutant.fingerprint));
}

/** Most material first. Equal scores keep their order. */
export function rankMutants(results: Results, mutants: readonly JudgedMutant[]): Ranked[] {
  return mutants
    .map((mutant) => ({ mutant, rank: rankOf(results, mutant) }))
    .sort((a, b) => b.rank.score - a.rank.score);
}

/** `mutants` in the groups that one test each would probably kill, most material first. */
export function gapsOf(results: Results, mutants: readonly JudgedMutant[]): Gap[] {
  const evidence = { ...results, witnesses: results.witnesses() };
  return groupIntoGaps(rankMutants(results, mutants), evidence);
}

/** Each mutant's place in its gap. The first of every gap comes before all the others. */
export function placesInGaps(
  results: Results,
  mutants: readonly JudgedMutant[],
): Map<JudgedMutant, GapFields> {
  const gaps = gapsOf(results, mutants);
  return new Map<JudgedMutant, GapFields>([
    ...gaps.map(
      ({ mutant, others }) => [mutant, { similarCount: others.length || undefined }] as const,
    ),
    ...gaps.flatMap(({ mutant, others }) =>
      others.map((each) => [each, { gap: mutant.id }] as const),
    ),
  ]);
}

/** An entry of a list: a whole gap, or one survivor with the id that represents its gap. */
export type Entry = Gap & { gap?: string };

/** The survivors that the gaps' first ones stand for, each as an entry of its own. */
export function otherMembers(results: Results, gaps: readonly Gap[]): Entry[] {
  return gaps.flatMap(({ mutant, others }) =>
    rankMutants(results, others).map((each) => ({ ...each, others: [], gap: mutant.id })),
  );
}

/** `mutants`, most material first: one entry for each gap in the tests, or else for each mutant. */
export function rankEntries(
  results: Results,
  mutants: readonly JudgedMutant[],
  isGrouped: boolean,
): Entry[] {
  if (isGrouped) return gapsOf(results, mutants);
  const places = placesInGaps(results, mutants);
  return rankMutants(results, mutants).map((each) => ({
    ...each,
    others: [],
    gap: places.get(each.mutant)?.gap,
  }));
}

export function similarTo(others: readonly JudgedMutant[]) {
  const similar = others.slice(0, SIMILAR_SHOWN).map(({ id }) => id);
  return others.length > 0 ? { similarCount: others.length, similar } : {};
}

export function describeGap(
  results: Results,
  { mutant, rank, others, uncoveredLines, gap }: Entry,
): Survivor {
  return {
    ...describeMutant(results, mutant),
    ...rank,
    ...similarTo(others),
    uncoveredLines,
    gap,
  };
}

/** One page of the survivors among `mutants`, most material first. */
export function listSurvivors(
  results: Results,
  mutants: readonly JudgedMutant[],
  { offset, limit, grouped = false }: { offset: number; limit: number; grouped?: boolean },
): { total: number; survivors: Survivor[] } {
  const entries = rankEntries(
    results,
    mutants.filter(({ status }) => isSurvivor(status)),
    grouped,
  );
  return {
    total: entries.length,
    survivors: entries.slice(offset, offset + limit).map((gap) => describeGap(results, gap)),
  };
}
