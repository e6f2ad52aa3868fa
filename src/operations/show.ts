import { z } from "zod";
import type { Context } from "../model/context.js";
import { MutsieveError, throwIfAborted } from "../model/errors.js";
import { isSurvivor, type JudgedMutant } from "../model/mutant.js";
import { findMutant } from "../model/mutant-names.js";
import { operation, projectInput } from "../model/operation.js";
import { rankSchema } from "../model/rank.js";
import { witnessSchema } from "../model/witness.js";
import { shortened } from "../model/wording.js";
import { newTestPath } from "../new-tests/paths.js";
import {
  isNamesake,
  type NearestTest,
  nearestTest,
  nearestTestSchema,
  nearestTests,
} from "../results/nearest-test.js";
import { type Results, withResults } from "../results/results.js";
import { describeMutant, mutantSchema, rankOf } from "../results/survivor-list.js";
import { searchProblemSchema, searchSecondsInput, searchWithinBudget } from "../witness/budget.js";

const MOST = { linesAround: 40, sourceCharacters: 8000, tests: 10, testCharacters: 200 };

export const showInput = projectInput.extend({
  id: z.string().describe("A mutant's id, or any unambiguous part of it."),
  searchSeconds: searchSecondsInput,
});
export type ShowInput = z.input<typeof showInput>;

export const showResult = mutantSchema.extend({
  source: z.string().describe("The function that holds the mutant, unmutated."),
  sourceLine: z.number().describe("The line at which `source` starts."),
  rank: rankSchema.optional(),
  witness: witnessSchema.optional().describe("Absent when no search has been made."),
  searchProblem: searchProblemSchema,
  testFile: z.string().optional().describe("For a survivor, the test file to extend or create."),
  nearestTest: nearestTestSchema.optional().describe("For a survivor, a test to start from."),
  coveredBy: z.array(z.string()).describe("The first tests that run the mutant's line."),
  coveredByCount: z.number(),
  changedFiles: z.array(z.string()).describe("Files that have changed since the last run."),
});
export type ShowResult = z.infer<typeof showResult>;

/** The file of the tests that come nearest to the mutant, else a new one. */
function testFileFor(results: Results, mutant: JudgedMutant, nearest?: NearestTest): string {
  const { project } = results;
  const { testFiles } = project.layout;
  const tests = nearestTests(results, mutant);
  const files = [tests.find(({ id }) => id === nearest?.id) ?? [], tests].flat();
  return (
    files.find(({ file }) => testFiles.includes(file))?.file ??
    testFiles.find((file) => isNamesake(file, mutant.file)) ??
    newTestPath(project, { source: mutant.file })
  );
}

/** The rest of a stored result can be shown on a machine that has no Python. */
function nearestIfPython(results: Results, mutant: JudgedMutant, context: Context) {
  return nearestTest(results, mutant, context).catch((error: unknown) => {
    throwIfAborted(context.signal);
    if (error instanceof MutsieveError) return undefined;
    throw error;
  });
}

/** One mutant in full. */
export const show = operation(showInput, (input, context) =>
  withResults(input, context, async (results): Promise<ShowResult> => {
    const mutant = findMutant(results.mutants, input.id);
    const isAlive = isSurvivor(mutant.status);
    const ranked = isAlive || mutant.status === "accepted" ? [mutant] : [];
    await results.ranks.ensure(ranked, context);
    const searchProblem = await searchWithinBudget(input, context, results, () => ranked);
    const witness = ranked.length > 0 ? results.witnesses().get(mutant.fingerprint) : undefined;
    const source = results.sources.get(mutant.file);
    const { firstLine = mutant.line, endLine = mutant.endLine } =
      results.sources.functionOf(mutant) ?? {};
    const sourceLine = Math.max(firstLine, mutant.line - MOST.linesAround);
    const covering = results.coverage?.reach(mutant, source).covering ?? [];
    const nearest = isAlive ? await nearestIfPython(results, mutant, context) : undefined;
    return {
      ...describeMutant(results, mutant),
      source: shortened(
        source.lines.lines(sourceLine, Math.min(endLine, mutant.endLine + MOST.linesAround)),
        MOST.sourceCharacters,
      ),
      sourceLine,
      rank: ranked.length > 0 ? rankOf(results, mutant) : undefined,
      witness,
      searchProblem,
      testFile: isAlive ? testFileFor(results, mutant, nearest) : undefined,
      nearestTest: nearest,
      coveredBy: covering.slice(0, MOST.tests).map(({ id }) => shortened(id, MOST.testCharacters)),
      coveredByCount: covering.length,
      changedFiles: results.changedFiles,
    };
  }),
);
