import { dirname } from "node:path";
import { groupBy, unique } from "../model/collections.js";
import type { FileUse, Suite, Test } from "../model/suite.js";
import { unusedFile } from "../model/suite.js";
import type { GuardEvent } from "../workspace/working-copy.js";
import { Diagnosis } from "./diagnosis.js";
import { type GreenRun, runGreen } from "./green-run.js";
import { proveChildImports, proveTestImports } from "./imports-proof.js";
import { limitsFor } from "./limits.js";
import { linesThatDiffer, type Observation, type Observed, observe } from "./observation.js";
import { allFinished, type Pool } from "./pool.js";

export interface Established {
  suite: Suite;
  uses: Map<string, FileUse>;
  diagnosis: Diagnosis;
}

/** Their connections are made in C, where the guard does not see them. */
const DATABASE_DRIVERS = [
  "psycopg",
  "psycopg2",
  "MySQLdb",
  "pyodbc",
  "oracledb",
  "cx_Oracle",
  "mariadb",
  "pymssql",
  "grpc",
  "zmq",
];
const MOST_EXAMINED_IN_REVERSE = 3;

function details(events: GuardEvent[], ...kinds: GuardEvent["kind"][]): string[] {
  return unique(events.filter(({ kind }) => kinds.includes(kind)).map(({ detail }) => detail));
}

function describeSuite(
  pool: Pool,
  { observation, outcome, flaky, failing, untraceable }: GreenRun,
): Suite {
  const modules = observation.finished?.modules ?? {};
  return {
    tests: observation.tests.map(({ id, file, seconds, opaque }) => ({
      id,
      file,
      seconds,
      opaque: opaque || untraceable.has(id) || undefined,
    })),
    flaky,
    failing,
    collectSeconds: observation.collected?.seconds ?? 0,
    peakBytes: observation.finished?.peakBytes ?? 0,
    touched: [...observation.touched].sort(),
    variables: [...observation.variables].sort(),
    outsideModules: proveTestImports(pool.workspace.project, pool.worker().copy, modules),
    writes: [],
    usesServices:
      details(outcome.events, "bind", "connect").length > 0 ||
      DATABASE_DRIVERS.some((name) => name in modules),
  };
}

/** A path that every run wrote is allowed by itself. Where names vary, so is their folder. */
function writtenPlaces(runs: Observed[]): string[] {
  const written = runs.map(({ outcome }) => details(outcome.events, "created", "changed"));
  const [first = [], ...later] = written;
  const varying = later.flat().filter((path) => !first.includes(path));
  return unique([...first, ...varying.map(dirname)]).sort();
}

/** Lines that other tests run when the order is reversed are behind a cache, or run on first use. */
function markOrderSensitive(forward: Observation, reverse: Observation): void {
  for (const [path, lines] of linesThatDiffer(forward, reverse)) {
    const use = forward.uses.get(path) ?? unusedFile();
    use.orderSensitive = lines.filter((line) => !use.shared.includes(line));
    forward.uses.set(path, use);
  }
}

/** Marks the tests that failed in reverse order with how much of the suite they need before them. */
async function markOrderDependent(
  pool: Pool,
  tests: Test[],
  reverse: Observation,
  diagnosis: Diagnosis,
): Promise<void> {
  const failed = new Set(reverse.failures.map(({ test }) => test));
  const suspects = tests.filter(({ id }) => failed.has(id) || !reverse.finished);
  for (const { id } of suspects
    .filter((test) => failed.has(test.id))
    .slice(0, MOST_EXAMINED_IN_REVERSE))
    await diagnosis.checkFlaky(id);
  for (const [file, dependent] of groupBy(suspects, (test) => test.file)) {
    const inFile = tests.filter((test) => test.file === file).map(({ id }) => id);
    const isEnough =
      reverse.finished &&
      (await pool.run(pool.worker(), "collected", { tests: inFile })).failed === undefined;
    for (const test of dependent) test.needs = isEnough ? "file" : "suite";
  }
}

/** Runs the suite as the mutants will be run, until that too is green. */
async function settle(pool: Pool, diagnosis: Diagnosis, first: Observed): Promise<void> {
  for (let run = first; run.observation.failures[0]; run = await repeatForward(pool)) {
    await diagnosis.examine(run.observation.failures[0].test, true);
  }
}

function repeatForward(pool: Pool): Promise<Observed> {
  return observe(pool, pool.worker(Math.min(1, pool.jobs - 1)), "collected", {});
}

async function checkSideBySide(
  pool: Pool,
  diagnosis: Diagnosis,
  suite: Suite,
  [first, second]: Observed[],
): Promise<void> {
  const taken = (run: Observed | undefined) =>
    details(run?.outcome.events ?? [], "bind", "created", "changed");
  const shared = taken(first).find((resource) => taken(second).includes(resource));
  if (pool.jobs > 1 && shared !== undefined)
    await pool.useOneJob(`every run of the tests uses ${shared}`);
  if (pool.jobs === 1 || !suite.usesServices) return;
  const workers = pool.workers(2);
  await allFinished(workers.map((worker) => pool.prepare(worker, "collected")));
  const runs = await allFinished(workers.map((worker) => observe(pool, worker, "collected", {})));
  const failure = runs.flatMap(({ observation }) => observation.failures)[0];
  if (failure) await diagnosis.examine(failure.test, true);
}

/**
 * Runs the suite with no mutant: once traced in a new process, once as the mutants will be run, and
 * for forks once in reverse, which shows what depends on order.
 */
export async function establishBaseline(pool: Pool, skipFailing: boolean): Promise<Established> {
  const { project } = pool.workspace;
  pool.context.onProgress?.({ stage: "Running the tests with no mutant" });
  await proveChildImports(project, pool.worker().copy, pool.context);
  const green = await runGreen(pool, skipFailing);
  const suite = describeSuite(pool, green);
  pool.limits = limitsFor(project, suite);
  const diagnosis = new Diagnosis(pool, suite.usesServices);

  pool.context.onProgress?.({ stage: "Checking that the tests repeat" });
  const runReverse = async () =>
    pool.level === "process"
      ? undefined
      : observe(pool, pool.worker(), "collected", { reverse: true, trace: true });
  const mayOverlap =
    pool.jobs > 1 &&
    !suite.usesServices &&
    details(green.outcome.events, "created", "changed").length === 0;
  const overlapping = mayOverlap ? runReverse() : undefined;
  const forward = repeatForward(pool);
  await allFinished<unknown>([forward, Promise.resolve(overlapping)]);
  const runs = [green, await forward];
  await checkSideBySide(pool, diagnosis, suite, runs);
  await settle(pool, diagnosis, await forward);
  const reverse = await (overlapping ?? runReverse());
  if (reverse) {
    markOrderSensitive(green.observation, reverse.observation);
    await markOrderDependent(pool, suite.tests, reverse.observation, diagnosis);
  }
  suite.writes = writtenPlaces(runs);
  pool.restrictWrites(suite.writes);
  return { suite, uses: green.observation.uses, diagnosis };
}
