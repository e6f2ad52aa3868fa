import { withPool } from "../judge/pool.js";
import type { Catalog } from "../mutants/catalog.js";
import { type Selector, selectorFor, unreadableFiles } from "../project/scope.js";
import type { Session } from "../workspace/session.js";
import { withEarlySurvivors } from "./early-survivors.js";
import { generate, readCatalog, requireSources } from "./generation.js";
import { judgeInTime } from "./in-time.js";
import { leaveToMutmut } from "./mutmut-run.js";
import type { Request } from "./request.js";
import { baselineDuring, commit, judge, recordIdleRun } from "./stages.js";
import type { TimeLimit } from "./time-limit.js";
import { reuseAll } from "./unchanged.js";

/** Brings the verdicts of a run's scope up to date. Returns how many mutants it judged. */
export async function judgeScope(
  session: Session,
  request: Request,
  { jobs, limit }: { jobs?: number; limit?: TimeLimit } = {},
): Promise<number> {
  const { scope, runner, pytestArgs } = request;
  const selector = selectorFor(session.project, scope);
  requireSources(session.project);
  if (changesNoSource(session, request, selector)) return idle(session, request);
  if (runner === "mutmut") return leaveToMutmut(session, request, selector, jobs);
  if (reuseAll(session, request, selector)) return 0;

  const catalog = await readCatalog(session);
  const generation = generate(session, catalog, selector.files(catalog.files), {
    jobs: session.jobs(jobs),
    operators: scope.operators,
  });
  // A change often has no mutants, and then the tests need not run.
  if (scope.since && (await generation.then(() => hasNoMutants(session, request, catalog))))
    return idle(session, request);

  return withPool(session, { jobs, mayFork: runner === "fast", pytestArgs }, async (pool) => {
    const baselines = await baselineDuring(generation, session, pool, request);
    const [{ open }, { baseline }] = [commit(session, catalog, baselines, request), baselines];
    return withEarlySurvivors(session, open, async () => {
      if (limit) return judgeInTime(session, { pool, baseline, catalog, request, open }, limit);
      await judge(session, pool, baseline, request, open);
      return open.length;
    });
  });
}

function idle(session: Session, request: Request): number {
  recordIdleRun(session, request);
  return 0;
}

/** With targets, only the sources can tell whether one is mistyped. */
function changesNoSource({ project }: Session, { scope }: Request, selector: Selector): boolean {
  return (
    Boolean(scope.since) &&
    scope.targets.length === 0 &&
    !project.layout.sources.some(selector.hasFile)
  );
}

function hasNoMutants({ project }: Session, { scope }: Request, catalog: Catalog): boolean {
  const selector = selectorFor(project, { ...scope, shard: undefined });
  const mutants = selector.mutants(catalog.mutantsOf(selector.files(catalog.files)));
  return mutants.length === 0 && unreadableFiles(selector, catalog.notMutated).length === 0;
}
