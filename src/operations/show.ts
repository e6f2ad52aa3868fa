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
  testsOfFile,
} from "../results/nearest-test.js";
import { type Results, withResults } from "../results/results.js";
import {
  describeMutant,
  gapsOf,
  mutantSchema,
  rankOf,
  similarTo,
  survivorSchema,
} from "../results/survivor-list.js";
import { searchProblemSchema, searchSecondsInput, searchWithinBudget } from "../search/budget.js";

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
  ...survivorSchema.pick({ similar: true, similarCount: true, uncoveredLines: true }).shape,
  witness: witnessSchema.optional().describe("Absent when no search has been made."),
  searchProblem: searchProblemSchema,
  testFile: z.string().optional().describe("For a survivor, the test file to extend or create."),
  nearestTest: nearestTestSchema.optional().describe("For a survivor, a test to start from."),
  coveredBy: z.array(z.string()).describe("The first tests that run the mutant's line."),
  coveredByCount: z.number(),
  log: z.array(z.string()).describe("A line for each run that led to the verdict."),
  changedFiles: z.array(z.string()).describe("Files that have changed since the last run."),
});
export type ShowResult = z.infer<typeof showResult>;

/** The other survivors in its function that the same test would probably kill. */
async function restOfGap(results: Results, mutant: JudgedMutant, context: Context) {
  const { mutants, sources, ranks } = results;
  const owner = sources.functionOf(mutant);
  const near = mutants.filter(
    (each) =>
      each.file === mutant.file && isSurvivor(each.status) && sources.functionOf(each) === owner,
  );
  await ranks.ensure(near, context);
  const gap = gapsOf(results, near).find(
    (each) => each.mutant === mutant || each.others.includes(mutant),
  );
  const others = gap ? [gap.mutant, ...gap.others].filter((each) => each !== mutant) : [];
  return { ...similarTo(others), uncoveredLines: gap?.uncoveredLines };
}

/** The file with a test that calls the mutant's function, else one that is named for its file. */
function testFileFor(results: Results, mutant: JudgedMutant, nearest?: NearestTest): string {
  const { project } = results;
  const { testFiles } = project.layout;
  const tests = nearestTests(results, mutant);
  const quoted = tests.filter(({ id }) => id === nearest?.id);
  const namesakes = testsOfFile(results, mutant).filter(({ file }) =>
    isNamesake(file, mutant.file),
  );
  const inOrder = [...(nearest?.namesFunction ? quoted : []), ...namesakes, ...quoted, ...tests];
  return (
    inOrder.find(({ file }) => testFiles.includes(file))?.file ??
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
      ...(isAlive && (await restOfGap(results, mutant, context))),
      witness,
      searchProblem,
      testFile: isAlive ? testFileFor(results, mutant, nearest) : undefined,
      nearestTest: nearest,
      coveredBy: covering.slice(0, MOST.tests).map(({ id }) => shortened(id, MOST.testCharacters)),
      coveredByCount: covering.length,
      log: results.store.mutants.logOf(mutant.fingerprint),
      changedFiles: results.changedFiles,
    };
  }),
);
