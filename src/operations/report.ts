import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { z } from "zod";
import { compareWithBaseline, decideGate, rulesFor, rulesInput } from "../gate/gate.js";
import type { Context } from "../model/context.js";
import { errorMessage, isDiskFull, MutsieveError } from "../model/errors.js";
import { type GateRules, hasRules } from "../model/gate.js";
import { isSurvivor, type JudgedMutant } from "../model/mutant.js";
import { typableId } from "../model/mutant-names.js";
import { operation, projectInput } from "../model/operation.js";
import { countStatuses } from "../model/score.js";
import { folderInRepository } from "../project/git.js";
import { describeScope, isWholeProject } from "../project/scope.js";
import { REPORT_FORMATS } from "../report/formats.js";
import { githubReport } from "../report/github.js";
import { htmlReport } from "../report/html.js";
import { jsonReport } from "../report/json.js";
import { linkBaseInCi } from "../report/links.js";
import { markdownReport } from "../report/markdown.js";
import { readBaselineFor } from "../report/read.js";
import { sarifReport } from "../report/sarif.js";
import { shardData } from "../report/shards.js";
import { reportedGap, reportedSurvivor, type View } from "../report/view.js";
import { incompleteness } from "../results/completeness.js";
import { partialRun } from "../results/partial.js";
import { type Results, withResults } from "../results/results.js";
import { scoreWarnings } from "../results/source-readers.js";
import { isAllJudged, storedScope } from "../results/summary.js";
import { ensureRanks, gapsOf, rankMutants } from "../results/survivor-list.js";
import { uncheckedLines } from "../results/unchecked.js";
import { searchSecondsInput, searchWithinBudget } from "../search/budget.js";
import { writeAtomically } from "../system/files.js";

const GAPS_SEARCHED = 20;

export const reportInput = projectInput.extend({
  format: z.enum(REPORT_FORMATS).default("json"),
  output: z.string().min(1).optional().describe("A file to write the report to."),
  all: z.boolean().default(false).describe("Cover every stored verdict, even after `since`."),
  linkBase: z
    .url({ protocol: /^https?$/, normalize: true })
    .optional()
    .describe("The URL of the repository's files at this commit. Default: the CI job's."),
  searchSeconds: searchSecondsInput,
  ...rulesInput.shape,
});
export type ReportInput = z.input<typeof reportInput>;
type Input = z.output<typeof reportInput>;

export const reportResult = z.object({
  format: z.enum(REPORT_FORMATS),
  text: z.string(),
  output: z.string().optional(),
});
export type ReportResult = z.infer<typeof reportResult>;

const RENDERERS = {
  markdown: markdownReport,
  github: githubReport,
  sarif: sarifReport,
  // These two load a library each, which the other formats need not wait for.
  junit: async (view: View) => (await import("../report/junit.js")).junitReport(view),
  badge: async (view: View) => (await import("../report/badge.js")).badgeReport(view),
};

/** A report is still written when the gate cannot decide, and says why. */
function gatePart(results: Results, rules: GateRules): Pick<View, "gate" | "warnings"> {
  if (!hasRules(rules)) {
    const problem = incompleteness(results)?.problem;
    const inScope = results.mutants.filter((mutant) => mutant.inScope);
    return { warnings: [...(problem ? [problem] : []), ...scoreWarnings(inScope)] };
  }
  try {
    const gate = decideGate(results, rules, { offset: 0, limit: 0 });
    return { gate, warnings: gate.warnings };
  } catch (error) {
    if (!(error instanceof MutsieveError)) throw error;
    return { warnings: [`The gate cannot decide. ${error.problem}`] };
  }
}

/** The survivors among `mutants`, and their gaps, after any search for the first gaps' witnesses. */
async function survivorsPart(
  results: Results,
  mutants: JudgedMutant[],
  rules: GateRules,
  input: Input,
  context: Context,
): Promise<Pick<View, "survivors" | "gaps" | "hasBaseline">> {
  await ensureRanks({ ...results, mutants }, context);
  const baseline =
    rules.baseline === undefined
      ? undefined
      : readBaselineFor(rules.baseline, results.run.scope.operators);
  const fresh = baseline && new Set(compareWithBaseline(results, mutants, baseline).newSurvivors);
  const isKnown = (mutant: JudgedMutant) => fresh !== undefined && !fresh.has(mutant);
  const alive = mutants.filter(({ status }) => isSurvivor(status));
  const [added, known] = [alive.filter((mutant) => !isKnown(mutant)), alive.filter(isKnown)];
  const problem = await searchWithinBudget(input, context, results, () =>
    gapsOf(results, added)
      .slice(0, GAPS_SEARCHED)
      .map(({ mutant }) => mutant),
  );
  if (problem) context.onNotice?.(`The search for witnesses is incomplete. ${problem}`);
  return {
    survivors: rankMutants(results, alive).map(({ mutant }) =>
      reportedSurvivor(results, mutant, isKnown(mutant)),
    ),
    gaps: [...gapsOf(results, added), ...gapsOf(results, known)].map((gap) =>
      reportedGap(results, gap, isKnown(gap.mutant)),
    ),
    hasBaseline: baseline !== undefined,
  };
}

async function viewOf(results: Results, input: Input, context: Context): Promise<View> {
  const { run, sources, project } = results;
  const rules = rulesFor(project, input, run.scope.since !== undefined);
  const coversAll = input.all || !run.scope.since;
  const mutants = results.mutants.filter(({ inScope }) => coversAll || inScope);
  return {
    scope: coversAll ? storedScope(results) : describeScope(run.scope),
    mutants,
    counts: countStatuses(mutants),
    partial: partialRun(results, mutants),
    sources,
    ...(await survivorsPart(results, mutants, rules, input, context)),
    unchecked: uncheckedLines(run.scope, results.mutants),
    folder: folderInRepository(project.root),
    linkBase: input.linkBase ?? linkBaseInCi(project.root),
    ...gatePart(results, rules),
  };
}

function fullJson(results: Results, context: Context): string {
  const problem = incompleteness(results)?.problem;
  if (problem) context.onNotice?.(problem);
  const isCurrent = isWholeProject(results.run.scope)
    ? problem === undefined
    : results.changedFiles.length === 0 && !results.mutants.some(({ verdict }) => verdict?.stale);
  return jsonReport(results, {
    complete: isCurrent && isAllJudged(results),
    partial: partialRun(results, results.mutants),
    unchecked: uncheckedLines(results.run.scope, results.mutants),
    shard: shardData(results.project, results.store),
  });
}

async function render(results: Results, input: Input, context: Context): Promise<string> {
  const { format } = input;
  if (format === "json") return fullJson(results, context);
  const view = await viewOf(results, input, context);
  for (const warning of view.warnings) context.onNotice?.(warning);
  if (format !== "html") return RENDERERS[format](view);
  const mutants = view.mutants.map((mutant) => ({ ...mutant, id: typableId(mutant.id) }));
  return htmlReport(view, jsonReport({ ...results, mutants }));
}

function write(path: string, text: string): void {
  try {
    mkdirSync(dirname(path), { recursive: true });
    writeAtomically(path, `${text}\n`);
  } catch (error) {
    throw new MutsieveError(
      `The report cannot be written to ${path}: ${errorMessage(error)}`,
      isDiskFull(error)
        ? "Its disk is full. Free some space, or give --output a file on another. An earlier report is left as it was."
        : "Give --output a file in a folder that you can write to.",
    );
  }
}

/** The stored results, in a format for people or other tools. */
export const report = operation(reportInput, (input, context) =>
  withResults(input, context, async (results): Promise<ReportResult> => {
    const text = await render(results, input, context);
    if (input.output !== undefined) write(input.output, text);
    return { format: input.format, text, output: input.output };
  }),
);
