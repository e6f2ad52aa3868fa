import { withPool } from "../judge/execute/pool.js";
import type { Catalog } from "../mutants/catalog.js";
import { type Selector, selectorFor, unreadableFiles } from "../project/scope.js";
import type { Session } from "../workspace/session.js";
import { withEarlySurvivors } from "./early-survivors.js";
import { generate, readCatalog } from "./generation.js";
import { judgeInTime } from "./in-time.js";
import { type Request, recordIdleRun } from "./request.js";
import { commit, judge, prepareBaseline } from "./stages.js";
import type { TimeLimit } from "./time-limit.js";

export interface JudgeOptions {
  jobs?: number;
  limit?: TimeLimit;
}

/** Makes the mutants and the baseline, and judges those with no verdict that still holds. */
export async function judgeChanges(
  session: Session,
  request: Request,
  selector: Selector,
  { jobs, limit }: JudgeOptions,
): Promise<number> {
  const { scope, runner, pytestArgs } = request;
  const catalog = await session.profile.stage("Copying and reading the project", () =>
    readCatalog(session),
  );
  const files = selector.files(catalog.files);
  const options = { jobs: session.jobs(jobs), operators: scope.operators };
  const generation = session.profile.stage("Making mutants", () =>
    generate(session, catalog, files, options),
  );
  // A change often has no mutants, and then the tests need not run.
  if (scope.since && (await generation.then(() => hasNoMutants(session, request, catalog)))) {
    recordIdleRun(session, request);
    return 0;
  }

  return withPool(session, { jobs, mayFork: runner === "fast", pytestArgs }, async (pool) => {
    const baselines = await prepareBaseline(session, pool, request, {
      files: files.map(({ path }) => path),
      during: generation,
      mayReuse: true,
    });
    const [{ open }, { baseline }] = [commit(session, catalog, baselines, request), baselines];
    return withEarlySurvivors(session, open, async () => {
      if (limit) return judgeInTime(session, { pool, baseline, catalog, request, open }, limit);
      await judge(session, pool, baseline, request, open);
      return open.length;
    });
  });
}

function hasNoMutants({ project }: Session, { scope }: Request, catalog: Catalog): boolean {
  const selector = selectorFor(project, { ...scope, shard: undefined });
  const mutants = selector.mutants(catalog.mutantsOf(selector.files(catalog.files)));
  return mutants.length === 0 && unreadableFiles(selector, catalog.notMutated).length === 0;
}
