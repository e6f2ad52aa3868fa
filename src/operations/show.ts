import { z } from "zod";
import { isSurvivor } from "../model/mutant.js";
import { findMutant } from "../model/mutant-names.js";
import { rankSchema } from "../model/rank.js";
import { shortened } from "../model/wording.js";
import { operation, projectInput } from "./shared/operation.js";
import { withResults } from "./shared/results.js";
import { describeMutant, ensureRanks, mutantSchema, ruleRank } from "./shared/survivor-list.js";

const MOST = { linesAround: 40, sourceCharacters: 8000, tests: 10, testCharacters: 200 };

export const showInput = projectInput.extend({
  id: z.string().describe("A mutant's id, or any unambiguous part of it."),
});
export type ShowInput = z.input<typeof showInput>;

export const showResult = mutantSchema.extend({
  source: z.string().describe("The function that holds the mutant, unmutated."),
  sourceLine: z.number().describe("The line at which `source` starts."),
  rank: rankSchema.optional(),
  coveredBy: z.array(z.string()).describe("The first tests that run the mutant's line."),
  coveredByCount: z.number(),
  changedFiles: z.array(z.string()).describe("Files that have changed since the last run."),
});
export type ShowResult = z.infer<typeof showResult>;

/** One mutant in full. */
export const show = operation(showInput, (input, context) =>
  withResults(input, context, async (results): Promise<ShowResult> => {
    await ensureRanks(results, context);
    const mutant = findMutant(results.mutants, input.id);
    const source = results.sources.get(mutant.file);
    const { firstLine = mutant.line, endLine = mutant.endLine } =
      results.sources.functionOf(mutant) ?? {};
    const sourceLine = Math.max(firstLine, mutant.line - MOST.linesAround);
    const covering = results.coverage?.reach(mutant, source).covering ?? [];
    return {
      ...describeMutant(results, mutant),
      source: shortened(
        source.lines.lines(sourceLine, Math.min(endLine, mutant.endLine + MOST.linesAround)),
        MOST.sourceCharacters,
      ),
      sourceLine,
      rank: isSurvivor(mutant.status) ? ruleRank(results, mutant) : undefined,
      coveredBy: covering.slice(0, MOST.tests).map(({ id }) => shortened(id, MOST.testCharacters)),
      coveredByCount: covering.length,
      changedFiles: results.changedFiles,
    };
  }),
);
