import { existsSync, realpathSync } from "node:fs";
import { basename, join } from "node:path";
import { z } from "zod";
import { groupBy } from "../model/collections.js";
import type { Context } from "../model/context.js";
import { MutsieveError } from "../model/errors.js";
import { isSurvivor } from "../model/mutant.js";
import { operation } from "../model/operation.js";
import { operatorsText } from "../model/operators.js";
import type { FunctionOutline } from "../model/outline.js";
import { type Counts, countStatuses } from "../model/score.js";
import type { SourceText } from "../model/source-text.js";
import { findOnPath } from "../project/interpreter.js";
import { readProjectFiles } from "../project/project.js";
import { RuleRanks } from "../rank/rule-ranks.js";
import { type ReportedGap, reportedGap } from "../report/view.js";
import { type Results, readResults } from "../results/results.js";
import { ensureRanks, gapsOf } from "../results/survivor-list.js";
import { databasePath } from "../store/database.js";
import { withStore } from "../store/store.js";
import { isWithin } from "../system/files.js";
import type { RunInput } from "./run.js";

const annotateInput = z.object({ root: z.string(), files: z.array(z.string()) });

export interface AnnotatedGap extends ReportedGap {
  coveredBy: string[];
}

export interface AnnotatedFunction extends FunctionOutline {
  counts: Counts;
  /** A later change may have altered one of its verdicts. */
  isStale: boolean;
}

export interface AnnotatedFile {
  /** The text that was mutated. Every line and offset here refers to it. Absent before a run. */
  source?: SourceText;
  gaps: AnnotatedGap[];
  functions: AnnotatedFunction[];
}

export interface Annotations {
  /** The requested files that are sources to mutate. */
  files: Map<string, AnnotatedFile>;
  /** Files that can alter a verdict, and have changed since the last run. */
  changedFiles: string[];
  /** What a run must repeat to keep the last one's verdicts. */
  lastRun: Pick<RunInput, "python" | "operators" | "pytestArgs" | "skipFailing">;
}

/**
 * Ranking needs only a standard library. A project that was just cloned can hold a `.venv` and a
 * store of its own, so neither may choose what is executed.
 */
async function pythonOutside({ project, run }: Results): Promise<string> {
  const python = [run.python, join(project.root, ".venv/bin/python"), "python3"]
    .flatMap((name) => (name && findOnPath(name)) || [])
    .map((path) => realpathSync(path))
    .find((path) => !isWithin(path, project.root) && /^python[\d.]*$/.test(basename(path)));
  if (python) return python;
  throw new MutsieveError("No Python was found outside the project.", "Put python3 on the PATH.");
}

async function annotateFile(
  stored: Results,
  path: string,
  context: Context,
): Promise<AnnotatedFile> {
  const mutants = stored.mutants.filter(({ file }) => file === path);
  const results = { ...stored, mutants };
  await ensureRanks(results, context).catch((error: unknown) => {
    if (!(error instanceof MutsieveError)) throw error;
    context.onNotice?.(`Some survivors could not be ranked. ${error.message}`);
  });
  const source = results.sources.get(path);
  const byFunction = groupBy(mutants, (mutant) => results.sources.functionOf(mutant));
  const survivors = mutants.filter(({ status }) => isSurvivor(status));
  return {
    source: source.lines,
    gaps: gapsOf(results, survivors).map((gap) => ({
      ...reportedGap(results, gap),
      coveredBy: results.coverage?.reach(gap.mutant, source).covering.map(({ id }) => id) ?? [],
    })),
    functions: source.outline.functions.map((each) => ({
      ...each,
      counts: countStatuses(byFunction.get(each) ?? []),
      isStale: byFunction.get(each)?.some(({ verdict }) => verdict?.stale) ?? false,
    })),
  };
}

/** The stored results of some files, for an editor. It runs none of the project's code. */
export const annotate = operation(annotateInput, async (input, context): Promise<Annotations> => {
  const project = readProjectFiles(input.root);
  const paths = input.files.filter((path) => project.layout.sources.includes(path));
  const files = new Map<string, AnnotatedFile>(
    paths.map((path) => [path, { gaps: [], functions: [] }]),
  );
  const withoutResults = { files, changedFiles: [], lastRun: {} };
  if (!existsSync(databasePath(project.root))) return withoutResults;
  return withStore(project.root, async (store) => {
    if (!store.run.read()) return withoutResults;
    const stored = readResults({ project, store });
    const results = { ...stored, ranks: new RuleRanks(stored, () => pythonOutside(stored)) };
    const mutated = store.sources.versions();
    for (const path of paths.filter((each) => mutated.has(each)))
      files.set(path, await annotateFile(results, path, context));
    const { pytestArgs, skipFailing, scope } = results.run;
    const python = results.run.python && findOnPath(results.run.python);
    const operators = scope.operators && operatorsText(scope.operators);
    return {
      files,
      changedFiles: results.changedFiles,
      lastRun: { python, operators, pytestArgs, skipFailing: skipFailing || undefined },
    };
  });
});
