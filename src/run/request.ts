import { setupDigest } from "../judge/plan/changes.js";
import type { RunRecord } from "../model/run.js";
import type { Suite } from "../model/suite.js";
import { type ProjectFiles, pytestArguments } from "../project/project.js";
import type { Store } from "../store/store.js";
import type { Session } from "../workspace/session.js";

/** What a run was asked to do. */
export type Request = Omit<RunRecord, "notMutated" | "snapshot">;

/** A digest of all that decides this request's verdicts, besides the project's own files. */
export function setupOf({ project, disposable }: Session, suite: Suite, request: Request): string {
  const given = [...pytestArguments(project), ...request.pytestArgs, ...disposable];
  return setupDigest(project, suite, given, request);
}

/**
 * Records a `--since` run that has nothing to judge. It ran no test, so the stored verdicts keep
 * the snapshot that they belong to.
 */
export function recordIdleRun(
  { project, store }: { project: ProjectFiles; store: Store },
  request: Request,
): void {
  const { since } = request.scope;
  const { notMutated = [], snapshot = project.snapshot } = store.run.read() ?? {};
  const scope = { ...request.scope, since: since && { ...since, lines: {}, rechecked: [] } };
  store.transaction(() => {
    store.run.write({ ...request, scope, notMutated, snapshot });
    store.mutants.setScope([]);
  });
}
