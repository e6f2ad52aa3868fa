// The stages that `run`, `rerun` and mutmut's own runner have in common.
import {
  type Baseline,
  runBackwards,
  runBaseline,
  selfContainedTests,
  withInputs,
} from "../judge/baseline/baseline.js";
import { BASELINE_STAGE } from "../judge/baseline/green-run.js";
import { Structures } from "../judge/baseline/structures.js";
import { Judge } from "../judge/execute/judge.js";
import { allFinished, type Pool } from "../judge/execute/pool.js";
import { changesToAssess } from "../judge/plan/changes.js";
import { type Plan, planRun } from "../judge/plan/reuse.js";
import { unique } from "../model/collections.js";
import type { JudgedMutant, Mutant } from "../model/mutant.js";
import type { Suite } from "../model/suite.js";
import type { Catalog } from "../mutants/catalog.js";
import { selectorFor } from "../project/scope.js";
import { Sources } from "../store/sources.js";
import type { Session } from "../workspace/session.js";
import { type Request, setupOf } from "./request.js";

export interface Baselines {
  baseline: Baseline;
  /** The stored one, unless its verdicts cannot be reused. */
  before: Baseline | undefined;
  selfContained: ReadonlySet<string>;
}

export interface BaselineOptions {
  /** The sources whose mutants are to be judged. */
  files: readonly string[];
  /** Work that overlaps the baseline. */
  during?: Promise<void>;
  /** Whether stored verdicts are to be set against it. */
  mayReuse: boolean;
}

/** Brings the baseline up to date, and sets the pool's limits from it. */
export async function prepareBaseline(
  session: Session,
  pool: Pool,
  request: Request,
  { files, during, mayReuse }: BaselineOptions,
): Promise<Baselines> {
  const running = session.profile.stage("Baseline", () => {
    // Reports show the covering tests of every stored mutant, in the scope or not.
    const traced = unique([...files, ...session.store.mutants.files()]).sort();
    return currentBaseline(session, pool, request, traced, mayReuse);
  });
  await allFinished<unknown>([during ?? Promise.resolve(), running]);
  const baselines = await running;
  pool.adopt(baselines.baseline.suite);
  return baselines;
}

/** A server's answers may have changed in any way since. */
function storedBaseline(session: Session, request: Request): Baseline | undefined {
  const { baseline, uses, modules } = session.store;
  const stored = baseline.read();
  if (!stored || stored.suite.server || stored.setup !== setupOf(session, stored.suite, request))
    return undefined;
  return { suite: stored.suite, uses: uses.all(), modules: modules.all() };
}

async function currentBaseline(
  session: Session,
  pool: Pool,
  request: Request,
  traced: string[],
  mayReuse: boolean,
): Promise<Baselines> {
  const { project, store, context } = session;
  const [last = {}, before] = [store.run.read()?.snapshot, storedBaseline(session, request)];
  const hasChanged = !before || changesToAssess(last, project, before.suite.touched).size > 0;
  const isTraced = traced.every((path) => before?.suite.traced.includes(path));
  const isRepeatable = before?.suite.place === pool.place && request.runner === "fast";
  if (before && isRepeatable && isTraced && !hasChanged && !before.suite.databases)
    return { baseline: before, before, selfContained: new Set() };

  pool.report({ stage: BASELINE_STAGE });
  const isUnchanged = (path: string) => last[path] === project.snapshot[path];
  const unchanged = [...(before?.modules ?? [])].filter(([path]) => isUnchanged(path));
  const known = new Map(unchanged.map(([path, { structure }]) => [path, structure]));
  const structures = new Structures(pool.workspace, context, known);
  const parsing = structures.of([...project.layout.sources, ...project.layout.testFiles]);
  // An edit to a file changes all the tests of its mutants, whether they are self-contained or not.
  const canSpareWork = mayReuse && hasChanged && store.mutants.files().some(isUnchanged);
  // Only a suite that keeps to its copy can run twice at once, or in another order.
  const earlier = canSpareWork && before?.suite.place ? before.suite : undefined;
  const backwards = earlier && runBackwards(pool, earlier, traced);
  if (pool.jobs === 1) await backwards;
  const running = runBaseline(pool, {
    ...{ skipFailing: request.skipFailing, traced, beside: backwards },
    structuresOf: (paths) => parsing.then(() => structures.of(paths)),
  });
  await allFinished<unknown>([parsing, running]);
  const fresh = await running;
  const baseline = { ...fresh, suite: withInputs(pool, fresh.suite, before?.suite) };
  const selfContained = backwards
    ? selfContainedTests(baseline, await backwards)
    : new Set<string>();
  const hasSameRows = before?.suite.databases === fresh.suite.databases;
  return { baseline, before: hasSameRows ? before : undefined, selfContained };
}

function saveSuite(session: Session, suite: Suite, request: Request): void {
  session.store.baseline.write({ suite, setup: setupOf(session, suite, request) });
}

function planFor(
  session: Session,
  baselines: Baselines,
  request: Request,
  mutants: JudgedMutant[],
) {
  const after = baselines.baseline;
  const { project, store } = session;
  const [last, stored] = [store.run.read(), store.baseline.read()];
  const touched = [...(stored?.suite.touched ?? []), ...after.suite.touched];
  const paths = changesToAssess(last?.snapshot ?? {}, project, touched);
  // mutmut's own results come with no baseline, and hold until something changes.
  const before = stored ? baselines.before : paths.size === 0 ? after : undefined;
  const sources = new Sources(store.sources);
  const plan = planRun({
    before,
    after,
    paths,
    mutants,
    sourceOf: (path) => sources.get(path),
    selfContained: baselines.selfContained,
    runner: request.runner,
  });
  return { plan, hasChanged: !before || paths.size > 0 };
}

/** Stores which mutants the run covers, and returns them all. One read halves a large run's copies. */
function scopeMutants({ project, store }: Session, { scope }: Request): JudgedMutant[] {
  const mutants = store.mutants.all();
  const selected = selectorFor(project, scope).mutants(mutants);
  store.mutants.setScope(selected);
  const covered = new Set<Mutant>(selected);
  for (const mutant of mutants) mutant.inScope = covered.has(mutant);
  return mutants;
}

/** Stores the new sources, mutants and baseline at once, and marks the verdicts that they outdate. */
export function commit(
  session: Session,
  catalog: Catalog,
  baselines: Baselines,
  request: Request,
): Plan {
  const { project, store } = session;
  const { baseline } = baselines;
  return store.transaction(() => {
    catalog.save();
    const mutants = scopeMutants(session, request);
    const { plan, hasChanged } = planFor(session, baselines, request, mutants);
    store.mutants.markStale(plan.outdated);
    if (hasChanged) {
      store.mutants.markAllReused();
      store.candidates.clear();
    }
    for (const { fingerprint, verdict } of plan.candidates)
      store.candidates.write(fingerprint, {
        log: [],
        note: verdict?.note,
        tests: plan.candidateTests,
      });
    store.uses.replaceAll(baseline.uses);
    store.modules.replaceAll(baseline.modules);
    saveSuite(session, baseline.suite, request);
    store.run.write({ ...request, notMutated: catalog.notMutated, snapshot: project.snapshot });
    return plan;
  });
}

/** Judges mutants, and keeps what it learns of flaky tests. Each round includes the ones before. */
export async function judge(
  session: Session,
  pool: Pool,
  baseline: Baseline,
  request: Request,
  mutants: readonly Mutant[],
  rounds: Iterable<readonly Mutant[]> = [mutants],
): Promise<void> {
  if (mutants.length === 0) return;
  const { store } = session;
  const judging = new Judge(pool, store, baseline, request.runner);
  try {
    for (const round of rounds) await session.profile.stage("Judging", () => judging.judge(round));
  } finally {
    await pool.endStreams();
    const [flaky, suite] = [new Set(judging.flaky), withInputs(pool, baseline.suite)];
    saveSuite(session, { ...suite, flaky: [...suite.flaky, ...flaky] }, request);
    if (flaky.size > 0)
      store.mutants.markStale(
        store.mutants.all().filter(({ verdict }) => flaky.has(verdict?.killedBy ?? "")),
      );
  }
}
