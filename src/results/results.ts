import { existsSync } from "node:fs";
import { relevantChanges } from "../judge/plan/changes.js";
import { Coverage } from "../judge/plan/reach.js";
import { type Acceptance, withAcceptances } from "../model/acceptance.js";
import type { Context } from "../model/context.js";
import type { JudgedMutant } from "../model/mutant.js";
import type { ProjectInput } from "../model/operation.js";
import { isChosen } from "../model/operators.js";
import type { RunRecord } from "../model/run.js";
import type { Suite } from "../model/suite.js";
import type { Witness } from "../model/witness.js";
import { hasLeftoversToImport, importLeftovers, noResults } from "../mutants/mutmut/import.js";
import { readAcceptances } from "../project/accepted-file.js";
import type { InterpreterChoice } from "../project/interpreter.js";
import {
  type Project,
  type ProjectFiles,
  readProjectFiles,
  withInterpreter,
} from "../project/project.js";
import { findRoot } from "../project/root.js";
import { RuleRanks } from "../rank/rule-ranks.js";
import { databasePath } from "../store/database.js";
import { Sources } from "../store/sources.js";
import { type Store, withStore } from "../store/store.js";
import { WitnessTable } from "../store/witness-table.js";
import { isFile } from "../system/files.js";
import { withSession } from "../workspace/session.js";
import { withTypeErrors } from "./type-errors.js";

/** The stored results, beside the project as it is now. */
export interface Results {
  project: ProjectFiles;
  store: Store;
  run: RunRecord;
  /** Absent when the verdicts were read from a user's own `mutmut run`. */
  suite: Suite | undefined;
  coverage: Coverage | undefined;
  /** The mutants of the last run's operators. An accepted survivor has the status `accepted`. */
  mutants: JudgedMutant[];
  acceptances: Acceptance[];
  ranks: RuleRanks;
  /** An interpreter for helpers that only read source. */
  findPython(context: Context): Promise<string>;
  /** The stored results of witness searches, by fingerprint, as they were at the first call. */
  witnesses(): Map<string, Witness>;
  sources: Sources;
  /** Files that can alter a verdict, and have changed since the last run. */
  changedFiles: string[];
}

/** The session's interpreter, else the one chosen now or for the last run, else the usual one. */
async function findPython(
  project: ProjectFiles | Project,
  { python, venv }: InterpreterChoice,
  run: RunRecord,
  context: Context,
): Promise<string> {
  if ("interpreter" in project) return project.interpreter.executable;
  if ((python ?? venv) === undefined && run.python && isFile(run.python)) return run.python;
  return (await withInterpreter(project, { python, venv }, context)).interpreter.executable;
}

export function readResults(
  { project, store }: { project: ProjectFiles; store: Store },
  choice: InterpreterChoice = {},
): Results {
  const run = store.run.read();
  if (!run) throw noResults();
  const suite = store.baseline.read()?.suite;
  const acceptances = readAcceptances(project.root);
  let witnesses: Map<string, Witness> | undefined;
  const judged = {
    store,
    coverage: suite && new Coverage(suite, (path) => store.uses.read(path)),
    mutants: withAcceptances(
      withTypeErrors(store.mutants.all(), store).filter((each) =>
        isChosen(run.scope.operators, each),
      ),
      acceptances,
    ),
    sources: new Sources(store.sources),
  };
  const python = (context: Context) => findPython(project, choice, run, context);
  return {
    ...judged,
    project,
    run,
    suite,
    acceptances,
    ranks: new RuleRanks(judged, python),
    findPython: python,
    witnesses() {
      witnesses ??= new WitnessTable(store).current();
      return witnesses;
    },
    changedFiles: relevantChanges(run.snapshot, project, suite?.touched ?? []),
  };
}

/** Reads without the lock, so it works while a run is going on. */
export async function withResults<T>(
  input: ProjectInput,
  context: Context,
  use: (results: Results) => T | Promise<T>,
): Promise<T> {
  const root = findRoot(input.project);
  const project = readProjectFiles(root);
  const last = existsSync(databasePath(root))
    ? await withStore(root, (store) => store.run.read())
    : undefined;
  if (hasLeftoversToImport(project, last)) await withSession(input, context, importLeftovers);
  else if (!last) throw noResults();
  return withStore(root, (store) => use(readResults({ project, store }, input)));
}
