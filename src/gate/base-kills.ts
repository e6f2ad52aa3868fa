// What the edited tests killed at the merge base. Without it, a weakened test cannot be noticed.
import { z } from "zod";
import { NoTestsError } from "../judge/baseline/failing-suite.js";
import type { Context } from "../model/context.js";
import { digest, digestBytes } from "../model/digest.js";
import { ExitCode, MutsieveError } from "../model/errors.js";
import type { OperatorSet } from "../model/operators.js";
import { listed } from "../model/wording.js";
import { fileAt } from "../project/git.js";
import type { ChangedPath } from "../project/git-diff.js";
import { isWholeProject } from "../project/scope.js";
import { changedPaths } from "../project/snapshot.js";
import { Document } from "../store/documents.js";
import { withStore } from "../store/store.js";
import type { Session } from "../workspace/session.js";
import { withBaseCopy } from "./base-copy.js";
import { type Kill, killSchema, type Renames, SOME_TEST, storedKills } from "./kills.js";

/** The options of a run, and how to repeat that run on the whole of another folder. */
export interface Rerun {
  operators: OperatorSet;
  pytestArgs: string[];
  run(
    input: { project: string; pytestArgs: string[]; skipFailing: boolean },
    context: Context,
  ): Promise<unknown>;
}

export interface Base {
  commit: string;
  paths: readonly ChangedPath[];
  renames: Renames;
}

const savedSchema = z.object({
  key: z.string(),
  /** The test files that were run. Absent when all were. */
  testFiles: z.array(z.string()).optional(),
  kills: z.array(killSchema),
});

/** Whether the stored results are of a finished run of all the Python that the merge base has. */
function isStoreOfBase({ project, store }: Session, base: Base, rerun: Rerun): boolean {
  const last = store.run.read();
  if (!last || !isWholeProject(last.scope) || last.runner === "mutmut") return false;
  if (digest(last.scope.operators, last.pytestArgs) !== digest(rerun.operators, rerun.pytestArgs))
    return false;
  const snapshot = { ...project.snapshot };
  for (const { after } of base.paths) if (after !== undefined) delete snapshot[after];
  for (const { before } of base.paths)
    if (before?.endsWith(".py"))
      snapshot[before] = digestBytes(fileAt(project.root, base.commit, before));
  return (
    !changedPaths(last.snapshot, snapshot).some((path) => path.endsWith(".py")) &&
    store.mutants.all().every(({ inScope, verdict }) => !inScope || (verdict && !verdict.stale))
  );
}

/** Runs only `testFiles`, so the mutants that they do not cover cost no time. */
function measure(session: Session, base: Base, testFiles: string[], rerun: Rerun): Promise<Kill[]> {
  const { signal, onNotice, onProgress } = session.context;
  onNotice?.(`Finding out what ${listed(testFiles, 3)} killed at the merge base.`);
  const context: Context = {
    signal,
    onNotice: (message) => onNotice?.(`At the merge base: ${message}`),
    onProgress: (progress) =>
      onProgress?.({ ...progress, stage: `${progress.stage}, at the merge base` }),
  };
  // Naming the files instead would run those that the project's settings leave out.
  const { tests, testFiles: all } = session.project.layout;
  // The unittest driver takes pytest's option, and a plain command can only run them all.
  const others = all.filter((file) => tests.driver !== "command" && !testFiles.includes(file));
  const pytestArgs = [...others.map((file) => `--ignore=${file}`), ...rerun.pytestArgs];
  return withBaseCopy(session.project, base.commit, base.paths, async (project) => {
    try {
      await rerun.run({ project, pytestArgs, skipFailing: false }, context);
    } catch (error) {
      if (error instanceof NoTestsError) return [];
      if (!(error instanceof MutsieveError && error.exitCode === ExitCode.TestsFail)) throw error;
      // The change may be the one that mends a test. If none at all passes, this throws.
      await rerun.run({ project, pytestArgs, skipFailing: true }, context);
    }
    return withStore(project, (store) => storedKills(store, base.renames, SOME_TEST));
  });
}

/** The kills at the merge base, with all those of `testFiles`. Absent if its tests cannot be run. */
export async function baseKills(
  session: Session,
  base: Base,
  testFiles: string[],
  rerun: Rerun,
): Promise<Kill[] | undefined> {
  const { store, context } = session;
  // The run that follows replaces the stored verdicts, and later ones still need these.
  const document = new Document(store.database, "base-kills", savedSchema);
  const key = digest(base.commit, [...base.renames], rerun.operators, rerun.pytestArgs);
  const saved = document.read();
  if (saved?.key === key && testFiles.every((file) => saved.testFiles?.includes(file) ?? true))
    return saved.kills;
  try {
    const found = isStoreOfBase(session, base, rerun)
      ? { kills: storedKills(store, base.renames) }
      : { kills: await measure(session, base, testFiles, rerun), testFiles };
    document.write({ key, ...found });
    return found.kills;
  } catch (error) {
    if (!(error instanceof MutsieveError) || context.signal?.aborted) throw error;
    context.onNotice?.(`The tests of the merge base cannot be run here. ${error.problem}`);
    return undefined;
  }
}
