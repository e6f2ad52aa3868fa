import { z } from "zod";
import type { Summary } from "../../results/summary.js";
import { rerunText } from "../../text/mutants.js";
import { AGENT_STYLE, paragraphs } from "../../text/style.js";
import { runText, summaryText } from "../../text/summary.js";
import { parseRunOptions, splitWords } from "../run-options.js";
import { defineTool, pageParameters, READS, RUNS_CODE } from "../tool.js";
import { withFewUnchecked } from "../unchecked-page.js";

const MOST = { files: 25, listed: 10, rerun: 25 };

/** One page of the files, those with the most survivors first, and the start of each long list. */
function paged<T extends Summary>(
  summary: T,
  offset: number,
  limit: number,
): { page: T & { totalFiles: number }; more: string } {
  const missed = ({ counts }: Summary["files"][number]) => counts.survived + counts.noCoverage;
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
    "Mutation-tests a Python project in a copy of it, and gives the score and the first survivors. Needs no set-up. A later run judges only what has changed. A scoped run keeps the other verdicts.",
  parameters: {
    target: z
      .string()
      .optional()
      .describe(
        "Paths, dotted modules, functions or mutant patterns, separated by spaces. Default: everything.",
      ),
    options: z
      .string()
      .optional()
      .describe(
        "Any of: --operators all (adds mutants that look like real bugs), --max-children N, --runner fast|fresh|mutmut, --skip-failing, --since GIT_REF (only changed lines), --shard I/N, --min-score N, --fail-on-unchecked.",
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
      { ...result, gate: result.gate && withFewUnchecked(result.gate) },
      0,
      MOST.files,
    );
    return { data: page, text: paragraphs(runText(page, AGENT_STYLE), more) };
  },
});

const resultsTool = defineTool({
  name: "show_results",
  title: "Show the score",
  description:
    "The stored mutation score and counts, with the files that have the most survivors first. Also reads what a plain `mutmut run` left behind.",
  parameters: pageParameters(MOST.files, 200),
  annotations: READS,
  async handle({ limit, offset }, { where, context }) {
    const { results } = await import("../../operations/results.js");
    const { page, more } = paged(await results(where, context), offset, limit);
    return { data: page, text: paragraphs(summaryText(page, AGENT_STYLE), more) };
  },
});

const rerunTool = defineTool({
  name: "rerun_mutmut_on_survivor",
  title: "Rerun survivors",
  description:
    "Judges a mutant again after you add or edit a test, and says which test killed it and how the score moved. Other verdicts stay as they are.",
  parameters: {
    mutation_id: z
      .string()
      .optional()
      .describe("One or more mutant ids, separated by spaces. Default: all survivors."),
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
      mutants: mutants.slice(0, MOST.rerun),
      gone: gone.slice(0, MOST.rerun),
      judged: mutants.length,
      changed,
    };
    const more =
      mutants.length > MOST.rerun &&
      `Judged ${mutants.length}, of which ${changed} changed. show_survivors lists what is left.`;
    return { data: page, text: paragraphs(rerunText(page, AGENT_STYLE), more) };
  },
});

export const MUTATION_TOOLS = [runTool, resultsTool, rerunTool];
