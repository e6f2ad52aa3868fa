import { type Established, establishBaseline } from "../judge/baseline.js";
import { relevantChanges, selfContainedTests, setupDigest } from "../judge/changes.js";
import { allFinished, type Pool } from "../judge/pool.js";
import { Coverage } from "../judge/reach.js";
import { affectedMutants } from "../judge/reuse.js";
import { Schedule } from "../judge/schedule.js";
import { unique } from "../model/collections.js";
import { MutsieveError } from "../model/errors.js";
import type { JudgedMutant, Mutant } from "../model/mutant.js";
import type { SourceFile } from "../model/outline.js";
import type { RunRecord } from "../model/run.js";
import { type Suite, unusedFile } from "../model/suite.js";
import { Catalog, generatorKey } from "../mutants/catalog.js";
import { generateMutants } from "../mutants/mutmut/generate.js";
import { type ProjectFiles, pytestArguments } from "../project/project.js";
import { selectorFor } from "../project/scope.js";
import type { Store } from "../store/store.js";
import type { Session } from "../workspace/session.js";
import { ensureTool, TESTED_VERSIONS } from "../workspace/tools.js";

/** What a run was asked to do. */
export type Request = Omit<RunRecord, "notMutated" | "snapshot">;

export function setupOf(
  { project }: Session,
  suite: Suite,
  { pytestArgs, skipFailing }: Request,
): string {
  return setupDigest(project, suite, [...pytestArguments(project), ...pytestArgs], skipFailing);
}

export function noSources({ root }: ProjectFiles): MutsieveError {
  return new MutsieveError(
    `No Python source to mutate was found in ${root}.`,
    "Run mutsieve in the project's folder, or list the code in source_paths under [tool.mutsieve] in pyproject.toml.",
  );
}

export async function readCatalog(session: Session): Promise<Catalog> {
  const { project, store, context } = session;
  if (project.layout.sources.length === 0) throw noSources(project);
  return Catalog.read(project, (await session.workspace()).base, store, context);
}

/** Makes the mutants that `files` lack. With `keepsOthers`, those from another mutmut stay. */
export async function generate(
  session: Session,
  catalog: Catalog,
  files: SourceFile[],
  jobs: number,
  keepsOthers: boolean,
): Promise<void> {
  const { project, context } = session;
  if (keepsOthers && catalog.lacking(files).length === 0) return;
  const mutmut = await ensureTool(project.interpreter, "mutmut", context, TESTED_VERSIONS.mutmut);
  const generator = generatorKey(project, mutmut.version);
  const lacking = catalog.lacking(files, keepsOthers ? undefined : generator);
  const { mutants, notMutated } = await generateMutants(
    await session.workspace(),
    mutmut,
    lacking,
    jobs,
    context,
  );
  catalog.setMutants(mutants, generator, notMutated);
}

/** Runs the baseline while `generation` goes on. */
export async function baselineDuring(
  generation: Promise<void>,
  pool: Pool,
  request: Request,
): Promise<Established> {
  const baseline = establishBaseline(pool, request.skipFailing);
  await allFinished<unknown>([generation, baseline]);
  return baseline;
}

function outdated(
  session: Session,
  catalog: Catalog,
  { suite, uses }: Established,
  setup: string,
): JudgedMutant[] {
  const { project, store } = session;
  const [last, baseline] = [store.run.read(), store.baseline.read()];
  const judged = store.mutants.all().filter(({ verdict }) => verdict);
  if (!last) return judged;
  const paths = relevantChanges(last.snapshot, project, [
    ...(baseline?.suite.touched ?? []),
    ...suite.touched,
  ]);
  if (!baseline) return paths.length > 0 ? judged : [];
  if (baseline.setup !== setup) return judged;
  const holdsTests = new Set([
    ...project.layout.testFiles,
    ...baseline.suite.tests.map(({ file }) => file),
  ]);
  const testFiles = selfContainedTests(
    project,
    paths.filter((path) => holdsTests.has(path) && !catalog.previous.has(path)),
  );
  const before = {
    files: catalog.previous,
    coverage: new Coverage(baseline.suite, (path) => store.sources.use(path)),
  };
  const after = {
    files: new Map(catalog.files.map((file) => [file.path, file])),
    coverage: new Coverage(suite, (path) => uses.get(path) ?? unusedFile()),
  };
  const unreliable = new Set([...suite.flaky, ...suite.failing]);
  const byUnreliable = judged.filter(({ verdict }) => unreliable.has(verdict?.killedBy ?? ""));
  return [...affectedMutants({ before, after, paths, testFiles }, judged), ...byUnreliable];
}

function saveBaseline(session: Session, { suite, diagnosis }: Established, request: Request): void {
  const flaky = unique([...suite.flaky, ...diagnosis.flaky]);
  session.store.baseline.write({
    suite: { ...suite, flaky },
    setup: setupOf(session, suite, request),
  });
}

/** Stores the new sources, mutants and baseline at once, and marks the verdicts that they outdate. */
export function commit(
  session: Session,
  catalog: Catalog,
  baseline: Established,
  request: Request,
): void {
  const { project, store } = session;
  store.transaction(() => {
    catalog.save();
    store.mutants.markStale(
      outdated(session, catalog, baseline, setupOf(session, baseline.suite, request)),
    );
    store.sources.replaceUses(baseline.uses);
    saveBaseline(session, baseline, request);
    store.run.write({ ...request, notMutated: catalog.notMutated, snapshot: project.snapshot });
    store.mutants.setScope(selectorFor(project, request.scope).mutants(store.mutants.all()));
  });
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

/** Judges mutants, and keeps what it learns of flaky tests. */
export async function judge(
  session: Session,
  pool: Pool,
  baseline: Established,
  request: Request,
  mutants: Mutant[],
  checksSample: boolean,
): Promise<void> {
  const { store } = session;
  const schedule = new Schedule(pool, store, baseline, store.mutants.all());
  try {
    await schedule.run(mutants, request.runner === "fresh");
    if (checksSample) await schedule.checkSample();
  } finally {
    if (baseline.diagnosis.flaky.length > 0) {
      const flaky = new Set(baseline.diagnosis.flaky);
      saveBaseline(session, baseline, request);
      store.mutants.markStale(
        store.mutants.all().filter(({ verdict }) => flaky.has(verdict?.killedBy ?? "")),
      );
    }
  }
}
