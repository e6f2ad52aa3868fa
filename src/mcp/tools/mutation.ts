import { z } from "zod";
import { isSurvivor } from "../../model/mutant.js";
import type { Summary } from "../../results/summary.js";
import { rerunText } from "../../text/mutants.js";
import { runText, summaryText } from "../../text/summary.js";
import { withBriefSurvivors, withFewUnchecked, withoutEvidence } from "../abridged.js";
import { reply } from "../reply.js";
import { parseRunOptions, splitWords } from "../run-options.js";
import { defineTool, pageParameters, READS, RUNS_CODE } from "../tool.js";

/** After a run come the ranked list and the table, so the run itself gives the start of each. */
const MOST = { runFiles: 10, runSurvivors: 3, files: 25, listed: 10, rerun: 25 };

const missed = ({ counts }: Pick<Summary, "counts">) => counts.survived + counts.noCoverage;

/** One page of the files, those with the most survivors first, and the start of each long list. */
function paged<T extends Summary>(
  summary: T,
  offset: number,
  limit: number,
): { page: T & { totalFiles: number }; more: string } {
  const { files, changedFiles, flakyTests, failingTests, notMutated } = summary;
  const first = <Item>(items: Item[]) => items.slice(0, MOST.listed);
  const page = {
    ...withFewUnchecked(summary),
    files: files.toSorted((a, b) => missed(b) - missed(a)).slice(offset, offset + limit),
    totalFiles: files.length,
    changedFiles: first(changedFiles),
    flakyTests: first(flakyTests),
    failingTests: first(failingTests),
    notMutated: first(notMutated),
  };
  const end = offset + limit;
  return {
    page,
    more:
      end < files.length
        ? `${files.length - end} more files: show_results with offset=${end}.`
        : "",
  };
}

const runTool = defineTool({
  name: "run_mutmut",
  title: "Run mutation testing",
  description:
    "Mutation-tests a copy of a Python project, with no set-up. Gives the score and the top survivors. A later run judges only what has changed.",
  parameters: {
    target: z
      .string()
      .optional()
      .describe("Space-separated paths, modules, functions or mutant patterns. Default: all."),
    options: z
      .string()
      .optional()
      .describe(
        "Any of: --operators all (adds mutants that look like real bugs), --max-children N, --runner fast|fresh|mutmut, --skip-failing, --since GIT_REF (only changed lines), --max-time 40s (changed and material mutants first), --sample N, --shard I/N, --min-score N, --fail-on-unchecked.",
      ),
  },
  annotations: RUNS_CODE,
  async handle({ target, options }, { where, context }) {
    const { run } = await import("../../operations/run.js");
    const result = await run(
      { ...where, ...parseRunOptions(options), targets: splitWords(target, where.project) },
      context,
    );
    const { page, more } = paged(
      {
        ...withBriefSurvivors({
          ...result,
          survivors: result.survivors.slice(0, MOST.runSurvivors),
        }),
        gate: result.gate && withFewUnchecked(withBriefSurvivors(result.gate)),
      },
      0,
      MOST.runFiles,
    );
    return reply(page, (style) => runText(page, style), more);
  },
});

const resultsTool = defineTool({
  name: "show_results",
  title: "Show the score",
  description:
    "The stored score, by file, worst first. Also reads the results of a plain `mutmut run`.",
  parameters: pageParameters(MOST.files, 200),
  annotations: READS,
  async handle({ limit, offset }, { where, context }) {
    const { results } = await import("../../operations/results.js");
    const { page, more } = paged(await results(where, context), offset, limit);
    const next = missed(page) > 0 && "Next: prioritize_survivors.";
    return reply(page, (style) => summaryText(page, style), more, next);
  },
});

const rerunTool = defineTool({
  name: "rerun_mutmut_on_survivor",
  title: "Rerun survivors",
  description:
    "Judges mutants again after you add or edit a test. Says which test killed each, and how the score moved.",
  parameters: {
    mutation_id: z.string().optional().describe("Space-separated ids. Default: all survivors."),
  },
  annotations: RUNS_CODE,
  async handle({ mutation_id }, { where, context }) {
    const { rerun } = await import("../../operations/rerun.js");
    const result = await rerun(
      { ...where, ids: mutation_id?.split(/\s+/).filter(Boolean) },
      context,
    );
    const { mutants, gone } = result;
    const changed = mutants.filter(
      ({ status, previousStatus }) => status !== previousStatus,
    ).length;
    const page = {
      ...result,
      mutants: mutants.slice(0, MOST.rerun).map(withoutEvidence),
      gone: gone.slice(0, MOST.rerun),
      judged: mutants.length,
      changed,
    };
    const more =
      mutants.length > MOST.rerun &&
      `Judged ${mutants.length}, of which ${changed} changed. show_survivors lists what is left.`;
    const next = mutants.some(({ status }) => isSurvivor(status))
      ? "Next: show_mutant for one that still survives."
      : "Next: prioritize_survivors, or run_mutmut when you are done.";
    return reply(page, (style) => rerunText(page, style), more, next);
  },
});

export const MUTATION_TOOLS = [runTool, resultsTool, rerunTool];
