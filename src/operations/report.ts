import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { z } from "zod";
import { compareWithBaseline, decideGate, rulesFor, rulesInput } from "../gate/gate.js";
import type { Context } from "../model/context.js";
import { errorMessage, isDiskFull, MutsieveError } from "../model/errors.js";
import { type GateRules, hasRules } from "../model/gate.js";
import { isSurvivor } from "../model/mutant.js";
import { operation, projectInput } from "../model/operation.js";
import { countStatuses } from "../model/score.js";
import { shortened } from "../model/wording.js";
import { folderInRepository } from "../project/git.js";
import { describeScope, isWholeProject } from "../project/scope.js";
import { REPORT_FORMATS } from "../report/formats.js";
import { githubReport } from "../report/github.js";
import { htmlReport } from "../report/html.js";
import { jsonReport } from "../report/json.js";
import { markdownReport } from "../report/markdown.js";
import { readBaseline } from "../report/read.js";
import { sarifReport } from "../report/sarif.js";
import { shardData } from "../report/shards.js";
import type { View } from "../report/view.js";
import { incompleteness } from "../results/completeness.js";
import { type Results, withResults } from "../results/results.js";
import { scoreWarnings } from "../results/source-readers.js";
import { isAllJudged, storedScope } from "../results/summary.js";
import { ensureRanks, rankMutants } from "../results/survivor-list.js";
import { uncheckedLines } from "../results/unchecked.js";
import { WitnessTable } from "../store/witness-table.js";
import { writeAtomically } from "../system/files.js";

const LONGEST_DIFF = 1500;

export const reportInput = projectInput.extend({
  format: z.enum(REPORT_FORMATS).default("json"),
  output: z.string().min(1).optional().describe("A file to write the report to."),
  all: z.boolean().default(false).describe("Cover every stored verdict, even after `since`."),
  ...rulesInput.shape,
});
export type ReportInput = z.input<typeof reportInput>;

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

async function viewOf(
  results: Results,
  rules: GateRules,
  coversAll: boolean,
  context: Context,
): Promise<View> {
  const { run, sources, project, store } = results;
  const mutants = results.mutants.filter(({ inScope }) => coversAll || inScope);
  await ensureRanks({ ...results, mutants }, context);
  const baseline = rules.baseline === undefined ? undefined : readBaseline(rules.baseline);
  const fresh = baseline && new Set(compareWithBaseline(results, mutants, baseline).newSurvivors);
  const witnesses = new WitnessTable(store).current();
  const survivors = mutants.filter(({ status }) => isSurvivor(status));
  return {
    scope: coversAll ? storedScope(results) : describeScope(run.scope),
    mutants,
    counts: countStatuses(mutants),
    sources,
    survivors: rankMutants(results, survivors).map(({ mutant, rank }) => ({
      mutant,
      rank,
      diff: shortened(sources.diff(mutant), LONGEST_DIFF),
      witness: witnesses.get(mutant.fingerprint),
      isKnown: fresh !== undefined && !fresh.has(mutant),
    })),
    unchecked: uncheckedLines(run.scope, results.mutants),
    hasBaseline: baseline !== undefined,
    folder: folderInRepository(project.root),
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
    unchecked: uncheckedLines(results.run.scope, results.mutants),
    shard: shardData(results.project, results.store),
  });
}

async function render(
  results: Results,
  input: z.output<typeof reportInput>,
  context: Context,
): Promise<string> {
  const { format, all } = input;
  if (format === "json") return fullJson(results, context);
  const rules = rulesFor(results.project, input, results.run.scope.since !== undefined);
  const view = await viewOf(results, rules, all || !results.run.scope.since, context);
  for (const warning of view.warnings) context.onNotice?.(warning);
  return format === "html"
    ? htmlReport(view, jsonReport({ ...results, mutants: view.mutants }))
    : RENDERERS[format](view);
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
