import { z } from "zod";
import { groupBy } from "../../model/collections.js";
import { type JudgedMutant, runnerSchema } from "../../model/mutant.js";
import { notMutatedSchema } from "../../model/run.js";
import { countStatuses, countsSchema, scoreOf, scoreSchema } from "../../model/score.js";
import type { Results } from "./results.js";

const talliedSchema = z.object({ score: scoreSchema, counts: countsSchema });

export const summarySchema = talliedSchema.extend({
  scope: z.string().describe("What the score covers."),
  files: z.array(talliedSchema.extend({ file: z.string() })),
  runner: runnerSchema,
  mutmutVersion: z.string(),
  unconfirmed: z
    .number()
    .describe("Verdicts that are mutmut's own, which plain pytest has not confirmed."),
  stale: z.number().describe("Verdicts that a later change may have altered."),
  guarded: z.number().describe("Verdicts in which the write guard refused something."),
  changedFiles: z.array(z.string()).describe("Files that have changed since the last run."),
  flakyTests: z.array(z.string()),
  failingTests: z.array(z.string()).describe("Tests left out because they fail with no mutant."),
  notMutated: z.array(notMutatedSchema),
});
export type Summary = z.infer<typeof summarySchema>;

export function tally(mutants: readonly JudgedMutant[]): z.infer<typeof talliedSchema> {
  const counts = countStatuses(mutants);
  return { score: scoreOf(counts), counts };
}

export function summarise(
  { run, suite, changedFiles }: Results,
  mutants: readonly JudgedMutant[],
  scope: string,
): Summary {
  const count = (has: (mutant: JudgedMutant) => unknown) => mutants.filter(has).length;
  return {
    ...tally(mutants),
    scope,
    files: [...groupBy(mutants, ({ file }) => file)].map(([file, inFile]) => ({
      file,
      ...tally(inFile),
    })),
    runner: run.runner,
    mutmutVersion: run.mutmutVersion,
    unconfirmed: count(({ verdict }) => verdict?.runner === "mutmut"),
    stale: count(({ verdict }) => verdict?.stale),
    guarded: count(({ verdict }) => verdict?.note?.includes("write guard")),
    changedFiles,
    flakyTests: suite?.flaky ?? [],
    failingTests: suite?.failing ?? [],
    notMutated: run.notMutated,
  };
}
