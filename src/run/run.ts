import { establishBaseline } from "../judge/baseline.js";
import { relevantChanges } from "../judge/changes.js";
import { withPool } from "../judge/pool.js";
import type { JudgedMutant, Runner } from "../model/mutant.js";
import { generatorKey } from "../mutants/catalog.js";
import { recordVerdicts, takeMutants } from "../mutants/mutmut/import.js";
import { runMutmutItself } from "../mutants/mutmut/own-run.js";
import { ACCEPTED_FILE } from "../project/accepted-file.js";
import { pytestArguments } from "../project/project.js";
import { isWholeProject, type Selector, selectorFor, unreadableFiles } from "../project/scope.js";
import { changedPaths, isReport } from "../project/snapshot.js";
import type { Session } from "../workspace/session.js";
import { ensureTool } from "../workspace/tools.js";
import {
  baselineDuring,
  commit,
  generate,
  judge,
  noSources,
  type Request,
  readCatalog,
  recordIdleRun,
  setupOf,
} from "./stages.js";

function needsJudging({ verdict }: JudgedMutant, runner: Runner): boolean {
  return (
    !verdict || verdict.stale === true || (verdict.runner !== "fresh" && verdict.runner !== runner)
  );
}

/** Answers from the store, without starting Python, if nothing has changed and all is judged. */
function reuseAll(session: Session, request: Request, selector: Selector): boolean {
  const { project, store } = session;
  const [last, baseline] = [store.run.read(), store.baseline.read()];
  if (!last || !baseline) return false;
  // A new file of any kind may be one that the tests look for. Only a new baseline can tell.
  const added = changedPaths(last.snapshot, project.snapshot).filter(
    (path) => !(path in last.snapshot),
  );
  if (
    relevantChanges(last.snapshot, project, [
      ...baseline.suite.touched,
      ...added.filter((path) => !isReport(path, project.snapshot) && path !== ACCEPTED_FILE),
    ]).length > 0
  )
    return false;
  if (baseline.setup !== setupOf(session, baseline.suite, request)) return false;
  const versions = store.sources.versions();
  const paths = [...versions.keys()];
  const needed = isWholeProject(request.scope)
    ? paths
    : selector
        .files(paths.flatMap((path) => store.sources.read(path) ?? []))
        .map(({ path }) => path);
  const generator = generatorKey(project, request.mutmutVersion);
  if (needed.some((path) => versions.get(path)?.generator !== generator)) return false;
  const mutants = selector.mutants(store.mutants.all());
  if (mutants.some((mutant) => needsJudging(mutant, request.runner))) return false;
  store.transaction(() => {
    store.run.write({ ...request, notMutated: last.notMutated, snapshot: last.snapshot });
    store.mutants.setScope(mutants);
  });
  return true;
}

/** Returns how many mutants it judged. */
async function judgeWithPytest(
  session: Session,
  request: Request,
  selector: Selector,
  jobs?: number,
): Promise<number> {
  if (reuseAll(session, request, selector)) return 0;
  const catalog = await readCatalog(session);
  const files = selector.files(catalog.files);
  if (request.scope.since) {
    // The mutants come first here, since with none the tests need not run.
    await generate(session, catalog, files, session.jobs(jobs), false);
    const allShards = selectorFor(session.project, { ...request.scope, shard: undefined });
    const isIdle = allShards.mutants(catalog.mutantsOf(files)).length === 0;
    if (isIdle && unreadableFiles(selector, catalog.notMutated).length === 0) {
      recordIdleRun(session, request);
      return 0;
    }
  }
  return withPool(
    session,
    { jobs, mayFork: request.runner === "fast", pytestArgs: request.pytestArgs },
    async (pool) => {
      const baseline = await baselineDuring(
        generate(session, catalog, files, pool.jobs, false),
        pool,
        request,
      );
      commit(session, catalog, baseline, request);
      const inScope = session.store.mutants.all().filter((mutant) => mutant.inScope);
      const open = inScope.filter((mutant) => needsJudging(mutant, request.runner));
      const isMostlyCold = open.length > inScope.length / 2;
      await judge(session, pool, baseline, request, open, isMostlyCold);
      return open.length;
    },
  );
}

async function leaveToMutmut(
  session: Session,
  request: Request,
  selector: Selector,
  jobs?: number,
): Promise<number> {
  const { project, store, context } = session;
  const mutmut = await ensureTool(project.interpreter, "mutmut", context);
  const workspace = await session.workspace([mutmut]);
  const catalog = await readCatalog(session);
  const files = selector.files(catalog.files);
  return withPool(
    session,
    { jobs, mayFork: false, pytestArgs: request.pytestArgs },
    async (pool) => {
      const baseline = await establishBaseline(pool, request.skipFailing);
      const leftOut = [...pool.skip].map(
        (test) => `--${test.includes("::") ? "deselect" : "ignore"}=${test}`,
      );
      const args = [...pytestArguments(project), ...request.pytestArgs, ...leftOut];
      const results = await runMutmutItself(
        { workspace, mutmut, files, pytestArguments: args, jobs: pool.jobs },
        context,
      );
      takeMutants(catalog, results);
      store.transaction(() => {
        commit(session, catalog, baseline, request);
        recordVerdicts(store, results);
      });
      return [...results.values()].flat().length;
    },
  );
}

/** Brings the verdicts of a run's scope up to date. Returns how many mutants it judged. */
export async function judgeScope(
  session: Session,
  request: Request,
  jobs?: number,
): Promise<number> {
  const selector = selectorFor(session.project, request.scope);
  const { since, targets } = request.scope;
  // Only the sources can tell whether a target is mistyped.
  if (since && targets.length === 0 && !session.project.layout.sources.some(selector.hasFile)) {
    if (session.project.layout.sources.length === 0) throw noSources(session.project);
    recordIdleRun(session, request);
    return 0;
  }
  const judgeAll = request.runner === "mutmut" ? leaveToMutmut : judgeWithPytest;
  return judgeAll(session, request, selector, jobs);
}
