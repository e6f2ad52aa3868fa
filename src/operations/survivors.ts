import { z } from "zod";
import { acceptanceSchema } from "../model/acceptance.js";
import { isSurvivor } from "../model/mutant.js";
import { operation, pageInput, projectInput } from "../model/operation.js";
import { expiredAcceptances } from "../results/acceptances.js";
import { withResults } from "../results/results.js";
import { describeGap, ensureRanks, rankEntries, survivorSchema } from "../results/survivor-list.js";
import { searchProblemSchema, searchSecondsInput, searchWithinBudget } from "../search/budget.js";

const PAGE_SIZE = 10;
const EXPIRED_SHOWN = 5;

export const survivorsInput = projectInput.extend({
  ...pageInput,
  all: z.boolean().default(false).describe("List every survivor, instead of one for each gap."),
  accepted: z.boolean().default(false).describe("List the accepted survivors instead."),
  searchSeconds: searchSecondsInput,
});
export type SurvivorsInput = z.input<typeof survivorsInput>;

export const survivorsResult = z.object({
  survivors: z
    .array(survivorSchema)
    .describe("Most material first. Uncovered mutants are included."),
  total: z.number().describe("Entries on all pages."),
  offset: z.number(),
  listing: z.enum(["gaps", "all", "accepted"]).describe("What an entry stands for."),
  survivorCount: z.number(),
  acceptedCount: z.number(),
  lapsedCount: z.number().describe("Acceptances whose code has changed."),
  lapsed: z.array(acceptanceSchema).describe("The first of those."),
  searchProblem: searchProblemSchema,
  changedFiles: z.array(z.string()).describe("Files that have changed since the last run."),
});
export type SurvivorsResult = z.infer<typeof survivorsResult>;

/** The mutants that the tests do not detect. */
export const survivors = operation(survivorsInput, (input, context) =>
  withResults(input, context, async (results): Promise<SurvivorsResult> => {
    const listing = input.accepted ? "accepted" : input.all ? "all" : "gaps";
    const { offset, limit = listing === "gaps" ? PAGE_SIZE : Number.POSITIVE_INFINITY } = input;
    const alive = results.mutants.filter(({ status }) => isSurvivor(status));
    const accepted = results.mutants.filter(({ status }) => status === "accepted");
    const rankAll = () =>
      rankEntries(results, input.accepted ? accepted : alive, listing === "gaps");
    await ensureRanks(results, context);
    let entries = rankAll();
    // A witness found now must not lift its mutant on to a page that has already been read.
    const passed = new Set(entries.slice(0, offset).map(({ mutant }) => mutant));
    const page = () => entries.filter(({ mutant }) => !passed.has(mutant)).slice(0, limit);
    const searchProblem = await searchWithinBudget(input, context, results, () => {
      entries = rankAll();
      return page().map(({ mutant }) => mutant);
    });
    const expired = expiredAcceptances(results);
    return {
      survivors: page().map((gap) => describeGap(results, gap)),
      total: entries.length,
      offset,
      listing,
      survivorCount: alive.length,
      acceptedCount: accepted.length,
      lapsedCount: expired.length,
      lapsed: expired.slice(0, EXPIRED_SHOWN).map(({ change: _, ...entry }) => entry),
      searchProblem,
      changedFiles: results.changedFiles,
    };
  }),
);
