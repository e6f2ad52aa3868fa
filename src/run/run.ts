import { requireSources } from "../project/project.js";
import { type Selector, selectorFor } from "../project/scope.js";
import type { Session } from "../workspace/session.js";
import type { JudgeOptions } from "./judge-changes.js";
import { type Request, recordIdleRun } from "./request.js";
import { reuseAll } from "./unchanged.js";

/** Brings the verdicts of a run's scope up to date. Returns how many mutants it judged. */
export async function judgeScope(
  session: Session,
  request: Request,
  options: JudgeOptions = {},
): Promise<number> {
  const selector = selectorFor(session.project, request.scope);
  requireSources(session.project);
  if (changesNoSource(session, request, selector)) {
    recordIdleRun(session, request);
    return 0;
  }
  // Loading the runners takes longer than answering from the store.
  if (request.runner === "mutmut")
    return (await import("./mutmut-run.js")).leaveToMutmut(
      session,
      request,
      selector,
      options.jobs,
    );
  if (reuseAll(session, request, selector)) return 0;
  return (await import("./judge-changes.js")).judgeChanges(session, request, selector, options);
}

/** With targets, only the sources can tell whether one is mistyped. */
function changesNoSource({ project }: Session, { scope }: Request, selector: Selector): boolean {
  return (
    Boolean(scope.since) &&
    scope.targets.length === 0 &&
    !project.layout.sources.some(selector.hasFile)
  );
}
