// The stages that `run`, `rerun` and mutmut's own runner have in common.
import { type Baseline, runBaseline } from "../judge/baseline.js";
import { updateBaseline } from "../judge/baseline-update.js";
import { changesToAssess } from "../judge/changes.js";
import { BASELINE_STAGE } from "../judge/green-run.js";
import { Judge } from "../judge/judge.js";
import { type Plan, planRun } from "../judge/plan.js";
import { allFinished, type Pool } from "../judge/pool.js";
import { Structures } from "../judge/structures.js";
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
  /** The stored one, unless it was made with another set-up. */
  before: Baseline | undefined;
}

/** Brings the baseline up to date while `generation` goes on, and sets the pool's limits from it. */
export async function baselineDuring(
  generation: Promise<void>,
  session: Session,
  pool: Pool,
  request: Request,
): Promise<Baselines> {
  const { project, store, context } = session;
  const [last, before] = [store.run.read()?.snapshot, storedBaseline(session, request)];
  const unchanged = [...(before?.modules ?? [])].filter(
    ([path]) => last?.[path] === project.snapshot[path],
  );
  const known = new Map(unchanged.map(([path, { structure }]) => [path, structure]));
  const structures = new Structures(pool.workspace, context, known);
  const parsing = structures.of([...project.layout.sources, ...project.layout.testFiles]);
  const baseline = currentBaseline(session, pool, request, before, (paths) =>
    parsing.then(() => structures.of(paths)),
  );
  await allFinished<unknown>([generation, parsing, baseline]);
  pool.adopt((await baseline).suite);
  return { baseline: await baseline, before };
}

function storedBaseline(session: Session, request: Request): Baseline | undefined {
  const { baseline, uses, modules } = session.store;
  const stored = baseline.read();
  if (!stored || stored.setup !== setupOf(session, stored.suite, request)) return undefined;
  return { suite: stored.suite, uses: uses.all(), modules: modules.all() };
}

async function currentBaseline(
  session: Session,
  pool: Pool,
  request: Request,
  before: Baseline | undefined,
  structuresOf: Structures["of"],
): Promise<Baseline> {
  const { project, store, context } = session;
  context.onProgress?.({ stage: BASELINE_STAGE });
  if (before && request.runner === "fast") {
    const paths = changesToAssess(store.run.read()?.snapshot ?? {}, project, before.suite.touched);
    const updated = await updateBaseline(pool, structuresOf, { before, paths });
    if (updated) return updated;
    await pool.endStreams();
    pool.writes = null;
  }
  return runBaseline(pool, structuresOf, request.skipFailing);
}

/** A verdict also rests on the files and variables that only its mutant asked for. */
function saveSuite(session: Session, suite: Suite, request: Request): void {
  const { read, variables } = session.store.tracedInputs();
  const whole = {
    ...suite,
    touched: unique([...suite.touched, ...read]).sort(),
    variables: unique([...suite.variables, ...variables]).sort(),
  };
  session.store.baseline.write({ suite: whole, setup: setupOf(session, whole, request) });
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
    traceOf: (id) => store.traces.read(id),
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
    store.removeUnusedTraces();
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
    for (const round of rounds) await judging.judge(round);
  } finally {
    const flaky = new Set(judging.flaky);
    saveSuite(session, { ...baseline.suite, flaky: [...baseline.suite.flaky, ...flaky] }, request);
    if (flaky.size > 0)
      store.mutants.markStale(
        store.mutants.all().filter(({ verdict }) => flaky.has(verdict?.killedBy ?? "")),
      );
  }
}
