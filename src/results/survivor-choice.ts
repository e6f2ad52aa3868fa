import { z } from "zod";
import { unique } from "../model/collections.js";
import type { Context } from "../model/context.js";
import { MutsieveError } from "../model/errors.js";
import { isSurvivor, type JudgedMutant } from "../model/mutant.js";
import { findMutant } from "../model/mutant-names.js";
import type { Rank } from "../model/rank.js";
import type { Since } from "../model/run.js";
import { describeScope, isOnChangedLine, isWholeProject } from "../project/scope.js";
import type { Results } from "./results.js";
import { type Entry, ensureRanks, rankEntries } from "./survivor-list.js";

export const choiceInput = {
  ids: z.array(z.string()).default([]).describe("Survivors. Default: the most material ones."),
  all: z.boolean().default(false).describe("Take every survivor in the last run's scope."),
  since: z.string().min(1).optional().describe("Take those on lines changed since this git ref."),
  limit: z.int().min(1).default(10).describe("How many of the most material ones to take."),
  jobs: z.int().min(1).max(1024).optional(),
};
type Choice = z.infer<z.ZodObject<typeof choiceInput>>;

export const choiceResult = {
  others: z.number().describe("Survivors in the scope that were not chosen."),
  scope: z.string().optional().describe("What they were chosen from, if not the whole project."),
};

export function isWorthATest({ tier }: Rank): boolean {
  return tier === "material" || tier === "uncertain";
}

function namedSurvivor({ mutants }: Results, id: string): JudgedMutant {
  const mutant = findMutant(mutants, id);
  if (isSurvivor(mutant.status) || mutant.status === "accepted") return mutant;
  throw new MutsieveError(
    `${mutant.id} is not a survivor: its status is "${mutant.status}".`,
    "List the survivors with `mutsieve survivors`.",
  );
}

/**
 * The survivors that a user named, or else the most material, and how many are left over. They come
 * from the last run's scope, or from the changed lines in `since`.
 */
export async function chooseSurvivors(
  results: Results,
  { ids, all, limit }: Choice,
  since: Since | undefined,
  context: Context,
): Promise<{ chosen: JudgedMutant[]; others: number; scope?: string }> {
  if (since && ids.length > 0)
    throw new MutsieveError("Both ids and `since` were given.", "Give one or the other.");
  if (all && ids.length > 0)
    throw new MutsieveError("Both ids and `all` were given.", "Give one or the other.");
  if (ids.length > 0)
    return { chosen: unique(ids.map((id) => namedSurvivor(results, id))), others: 0 };
  await ensureRanks(results, context);
  const survivors = results.mutants.filter(({ status }) => isSurvivor(status));
  const inScope = survivors.filter((each) => (since ? isOnChangedLine(since, each) : each.inScope));
  const scope = since ? { targets: [], since } : results.run.scope;
  const ranked = rankEntries(results, inScope, false);
  // Within a tier, each gap gets one turn before any gets a second.
  const turn = ({ rank, gap }: Entry) => (rank.tier === "material" ? 0 : 2) + (gap ? 1 : 0);
  const worthy = ranked.filter(({ rank }) => isWorthATest(rank)).sort((a, b) => turn(a) - turn(b));
  const chosen = (all ? ranked : worthy.slice(0, limit)).map(({ mutant }) => mutant);
  return {
    chosen,
    others: ranked.length - chosen.length,
    scope: isWholeProject(scope) ? undefined : describeScope(scope),
  };
}
