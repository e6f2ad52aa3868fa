import { z } from "zod";
import { selfContainedTests } from "../judge/changes.js";
import { killWithNewTests } from "../judge/new-tests.js";
import { withPool } from "../judge/pool.js";
import { unique } from "../model/collections.js";
import { isSurvivor, type JudgedMutant, statusSchema } from "../model/mutant.js";
import { findMutant } from "../model/mutant-names.js";
import { operation, projectInput } from "../model/operation.js";
import { scoreSchema } from "../model/score.js";
import { importLeftovers } from "../mutants/mutmut/import.js";
import { type Results, readResults } from "../results/results.js";
import { tally } from "../results/summary.js";
import { describeMutant, mutantSchema } from "../results/survivor-list.js";
import {
  baselineDuring,
  commit,
  generate,
  judge,
  type Request,
  readCatalog,
  setupOf,
} from "../run/stages.js";
import { type Session, withSession } from "../workspace/session.js";

/** With more, most will need the baseline anyway. */
const MOST_TRIED_ON_NEW_TESTS = 10;
/** Stands in the stored snapshot for a file that has decided a verdict since the baseline. */
const UNSETTLED = "unsettled";

export const rerunInput = projectInput.extend({
  ids: z.array(z.string()).default([]).describe("Mutants to judge again. Default: all survivors."),
  jobs: z.int().min(1).max(1024).optional(),
});
export type RerunInput = z.input<typeof rerunInput>;

export const rerunResult = z.object({
  mutants: z
    .array(mutantSchema.extend({ previousStatus: statusSchema }))
    .describe("Those whose verdict changed come first."),
  gone: z
    .array(z.string())
    .describe("Mutants whose code has been edited, so that they no longer exist."),
  scoreBefore: scoreSchema,
  score: scoreSchema,
});
export type RerunResult = z.infer<typeof rerunResult>;

/** If only tests have changed, tries those first. Returns the mutants that are still undecided. */
async function tryNewTests(
  session: Session,
  results: Results,
  request: Request,
  mutants: JudgedMutant[],
): Promise<JudgedMutant[]> {
  const { project, store } = session;
  const { suite, changedFiles, run } = results;
  const testFiles = changedFiles.filter((path) => project.layout.testFiles.includes(path));
  const isWorthwhile =
    testFiles.length > 0 && mutants.length <= MOST_TRIED_ON_NEW_TESTS && request.runner === "fast";
  if (!suite || !isWorthwhile || selfContainedTests(project, testFiles).size < changedFiles.length)
    return mutants;
  if (store.baseline.read()?.setup !== setupOf(session, suite, request)) return mutants;
  const options = { jobs: 1, mayFork: true, pytestArgs: request.pytestArgs };
  const kills = await withPool(session, options, (pool) =>
    killWithNewTests(pool, store, suite, testFiles, mutants),
  );
  store.transaction(() => {
    for (const [mutant, verdict] of kills) store.mutants.record(mutant.fingerprint, verdict);
    store.run.write({
      ...run,
      snapshot: {
        ...run.snapshot,
        ...Object.fromEntries(testFiles.map((path) => [path, UNSETTLED])),
      },
    });
  });
  return mutants.filter((mutant) => !kills.has(mutant));
}

async function judgeInFull(
  session: Session,
  results: Results,
  request: Request,
  mutants: JudgedMutant[],
  jobs?: number,
): Promise<void> {
  const catalog = await readCatalog(session);
  const mutated = new Set(results.mutants.map(({ file }) => file));
  const files = catalog.files.filter(({ path }) => mutated.has(path));
  await withPool(
    session,
    { jobs, mayFork: request.runner === "fast", pytestArgs: request.pytestArgs },
    async (pool) => {
      const baseline = await baselineDuring(
        generate(session, catalog, files, pool.jobs, true),
        pool,
        request,
      );
      commit(session, catalog, baseline, { ...request, runner: results.run.runner });
      const wanted = new Set(mutants.map(({ fingerprint }) => fingerprint));
      await judge(
        session,
        pool,
        baseline,
        request,
        session.store.mutants.all().filter(({ fingerprint }) => wanted.has(fingerprint)),
        false,
      );
    },
  );
}

/** Judges these stored mutants against the tests as they are now, and leaves other verdicts alone. */
export async function rejudge(
  session: Session,
  mutants: JudgedMutant[],
  jobs?: number,
): Promise<void> {
  const results = readResults(session);
  const runner = results.run.runner === "fresh" ? "fresh" : "fast";
  const request: Request = { ...results.run, python: session.chosenPython, runner };
  const undecided = await tryNewTests(session, results, request, mutants);
  if (undecided.length > 0) await judgeInFull(session, results, request, undecided, jobs);
}

export const rerun = operation(rerunInput, (input, context) =>
  withSession(input, context, async (session): Promise<RerunResult> => {
    await importLeftovers(session);
    const before = readResults(session).mutants;
    const chosen =
      input.ids.length > 0
        ? unique(input.ids.map((id) => findMutant(before, id)))
        : before.filter(({ status }) => isSurvivor(status));
    await rejudge(session, chosen, input.jobs);
    const results = readResults(session);
    const now = new Map(results.mutants.map((mutant) => [mutant.fingerprint, mutant]));
    const mutants = chosen.flatMap(({ fingerprint, status }) => {
      const mutant = now.get(fingerprint);
      return mutant ? [{ ...describeMutant(results, mutant), previousStatus: status }] : [];
    });
    return {
      mutants: mutants.sort(
        (a, b) => Number(a.status === a.previousStatus) - Number(b.status === b.previousStatus),
      ),
      gone: chosen.filter(({ fingerprint }) => !now.has(fingerprint)).map(({ id }) => id),
      scoreBefore: tally(before).score,
      score: tally(results.mutants).score,
    };
  }),
);
