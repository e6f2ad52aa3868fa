import { z } from "zod";
import { groupBy } from "../model/collections.js";
import { countEndings, endingsSchema } from "../model/endings.js";
import { type JudgedMutant, runnerSchema } from "../model/mutant.js";
import { operatorsText } from "../model/operators.js";
import { notMutatedSchema } from "../model/run.js";
import { countStatuses, countsSchema, scoreOf, scoreSchema } from "../model/score.js";
import { uncheckedListSchema } from "../model/unchecked.js";
import { plural } from "../model/wording.js";
import { LEFT_OUT } from "../mutants/catalog.js";
import { hasMutantsFor } from "../mutants/generator.js";
import { describeScope, withOperators } from "../project/scope.js";
import { changedSinceRun } from "./completeness.js";
import { partialRun, partialSchema } from "./partial.js";
import type { Results } from "./results.js";
import { scoreWarnings } from "./source-readers.js";
import { uncheckedLines } from "./unchecked.js";

const talliedSchema = z.object({ score: scoreSchema, counts: countsSchema });

export const summarySchema = talliedSchema.extend({
  ...endingsSchema.shape,
  scope: z.string().describe("What the score covers."),
  partial: partialSchema.optional().describe("Present when only some mutants were judged."),
  files: z.array(talliedSchema.extend({ file: z.string() })),
  runner: runnerSchema,
  mutmutVersion: z.string(),
  operators: z.string().describe("The set of operators, as `--operators` takes it."),
  unconfirmed: z
    .number()
    .describe("Verdicts that are mutmut's own, which plain pytest has not confirmed."),
  stale: z.number().describe("Verdicts that a later change may have altered."),
  guarded: z.number().describe("Verdicts in which the write guard refused something."),
  changedFiles: z.array(z.string()).describe("Files that have changed since the last run."),
  flakyTests: z.array(z.string()),
  failingTests: z.array(z.string()).describe("Tests left out because they fail with no mutant."),
  notMutated: z.array(notMutatedSchema),
  unchecked: uncheckedListSchema,
  warnings: z.array(z.string()).optional().describe("Reasons not to trust the score."),
});
export type Summary = z.infer<typeof summarySchema>;

export function tally(mutants: readonly JudgedMutant[]): z.infer<typeof talliedSchema> {
  const counts = countStatuses(mutants);
  return { score: scoreOf(counts), counts };
}

export function summarise(
  results: Results,
  mutants: readonly JudgedMutant[],
  scope: string,
): Summary {
  const { run, suite, changedFiles } = results;
  const warnings = scoreWarnings(mutants);
  const hasSkipped = run.scope.operators?.includes("skipped");
  const count = (has: (mutant: JudgedMutant) => unknown) => mutants.filter(has).length;
  return {
    ...tally(mutants),
    ...countEndings(mutants),
    scope,
    partial: partialRun(results, mutants),
    files: [...groupBy(mutants, ({ file }) => file)].map(([file, inFile]) => ({
      file,
      ...tally(inFile),
    })),
    runner: run.runner,
    mutmutVersion: run.mutmutVersion,
    operators: operatorsText(run.scope.operators),
    unconfirmed: count(({ verdict }) => verdict?.runner === "mutmut"),
    stale: count(({ verdict }) => verdict?.stale),
    guarded: count(({ verdict }) => verdict?.note?.includes("write guard")),
    changedFiles,
    flakyTests: suite?.flaky ?? [],
    failingTests: suite?.failing ?? [],
    notMutated: run.notMutated.filter(({ reason }) => !(hasSkipped && reason.startsWith(LEFT_OUT))),
    unchecked: uncheckedLines(run.scope, results.mutants),
    warnings: warnings.length > 0 ? warnings : undefined,
  };
}

export function isAllJudged({ store, mutants, run }: Results): boolean {
  const files = [...store.sources.versions().values()];
  return (
    files.length > 0 &&
    files.every(({ generator }) => hasMutantsFor(generator, run.scope.operators)) &&
    mutants.every(({ verdict }) => verdict)
  );
}

/** What all the stored verdicts together cover. */
export function storedScope(results: Results): string {
  const { scope } = results.run;
  if (isAllJudged(results)) return withOperators("the whole project", scope);
  const files = [...results.store.sources.versions().values()];
  const mutated = files.filter(({ generator }) => hasMutantsFor(generator, scope.operators)).length;
  return `${withOperators("the mutants judged so far", scope)}, in ${mutated} of ${plural(results.project.layout.sources.length, "source file")}`;
}

/** Adds the run that has just finished to the history, and sums up its scope. */
export function concludeRun(results: Results): Summary {
  const { run, store } = results;
  const mutants = results.mutants.filter(({ inScope }) => inScope);
  const summary = summarise(results, mutants, describeScope(run.scope));
  const { counts, runner, partial } = summary;
  const scope = partial?.reason === "time" ? `part of ${summary.scope}` : summary.scope;
  store.addToHistory({ finishedAt: new Date().toISOString(), runner, scope, counts });
  return { ...summary, scope, changedFiles: changedSinceRun(results) };
}
