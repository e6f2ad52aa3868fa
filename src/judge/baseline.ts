import { unique } from "../model/collections.js";
import { type LoadedModule, PROCESS_SETTINGS } from "../model/structure.js";
import type { FileUse, Suite, Test } from "../model/suite.js";
import type { GuardEvent } from "../workspace/working-copy.js";
import { type GreenRun, runGreen } from "./green-run.js";
import { proveChildImports, proveTestImports } from "./imports-proof.js";
import { type Observation, observe } from "./observation.js";
import { allFinished, type Pool } from "./pool.js";
import type { ReplyOf } from "./protocol.js";
import type { Structures } from "./structures.js";

/** What one traced run with no mutant has shown. */
export interface Baseline {
  suite: Suite;
  /** By path, for the files that the tests run or read. */
  uses: ReadonlyMap<string, FileUse>;
  modules: ReadonlyMap<string, LoadedModule>;
}

/** Their connections are made in C, where the guard does not see them. */
const DATABASE_DRIVERS = [
  ...["psycopg", "psycopg2", "MySQLdb", "pyodbc", "oracledb", "cx_Oracle", "mariadb", "pymssql"],
];

function details(events: GuardEvent[], ...kinds: GuardEvent["kind"][]): string[] {
  return unique(events.filter(({ kind }) => kinds.includes(kind)).map(({ detail }) => detail));
}

function describeTests({ observation, untraceable }: GreenRun): Test[] {
  // A reading of the state also covers the tests before it that had none.
  let reading = "unread";
  return observation.tests
    .toReversed()
    .map(({ id, file, seconds, stateChange, isContained, ...test }) => {
      reading = stateChange ?? reading;
      const untraced = test.untraced || untraceable.has(id) || undefined;
      const opaque = test.opaque || untraced;
      const state = { stateChange: reading || undefined, isContained: isContained || undefined };
      return { id, file, seconds, opaque, untraced, ...state };
    })
    .reverse();
}

/** A server that the tests use and did not start, if there is one. */
function serviceOf({ observation, outcome }: GreenRun): string | undefined {
  const bound = details(outcome.events, "bind");
  // With port 0 the system picks a port, which then shows only when it is connected to.
  const isOwn = (address: string) => bound.includes(address) || bound.includes("port 0");
  const address = details(outcome.events, "connect").find((each) => !isOwn(each));
  return address ?? DATABASE_DRIVERS.find((name) => observation.finished?.modules[name]);
}

function describeSuite(pool: Pool, green: GreenRun): Suite {
  const { observation, outcome, flaky, failing } = green;
  const modules = observation.finished?.modules ?? {};
  const outside = proveTestImports(pool.workspace.project, pool.worker().copy, modules);
  const tests = describeTests(green);
  const writes = details(outcome.events, "created", "changed").sort();
  const files = observation.tests.flatMap(({ file, isLeftOut }) => (isLeftOut ? [] : file));
  const usesServices = writes.length > 0 || serviceOf(green) !== undefined;
  const needsCare =
    usesServices ||
    pool.workspace.isAdapted ||
    pool.skip.size > 0 ||
    details(outcome.events, "bind").some((address) => address !== "port 0");
  return {
    tests,
    flaky,
    failing,
    collectSeconds: observation.collected?.seconds ?? 0,
    peakBytes: observation.finished?.peakBytes ?? 0,
    touched: unique([...observation.namesOf("read", "list"), ...files]),
    variables: observation.namesOf("variable"),
    outsideModules: unique([...outside, ...observation.namesOf("above")]),
    opened: observation.collected?.opened ?? [],
    writes,
    usesServices,
    place: needsCare ? undefined : pool.place,
  };
}

/** Drops to one job if two runs at once would meet at a server, a port or a file. */
async function checkSharing(pool: Pool, green: GreenRun): Promise<void> {
  const service = serviceOf(green);
  const isDjangos = pool.hasDjango && DATABASE_DRIVERS.includes(service ?? "");
  if (service && !isDjangos) pool.useOneJob(`every run of the tests uses ${service}`);
  const taken = (events: GuardEvent[]) =>
    details(events, "bind", "created", "changed").filter((each) => each !== "port 0");
  const first = taken(green.outcome.events);
  if (pool.jobs === 1 || first.length === 0) return;
  // Only a second run tells a fixed name from a random one.
  const second = taken((await observe(pool.worker(1))).outcome.events);
  const shared = first.find((resource) => second.includes(resource));
  if (shared !== undefined) pool.useOneJob(`every run of the tests uses ${shared}`);
}

async function describeModules(observation: Observation, structuresOf: Structures["of"]) {
  const paths = observation.namesOf("imported", "loaded");
  const [described, dynamic] = [await structuresOf(paths), observation.namesOf("loaded")];
  const values = observation.collected?.values ?? {};
  return new Map<string, LoadedModule>(
    [...paths, PROCESS_SETTINGS].map((path) => [
      path,
      {
        structure: described.get(path),
        isDynamic: dynamic.includes(path),
        values: values[path] ?? {},
      },
    ]),
  );
}

export async function describeRun(
  pool: Pool,
  green: GreenRun,
  structuresOf: Structures["of"],
): Promise<Baseline> {
  const suite = describeSuite(pool, green);
  const modules = await describeModules(green.observation, structuresOf);
  return { suite, uses: green.observation.uses, modules };
}

/** Whether a second collection would leave the running tests alone. */
function canCollectBeside({ reachesOut, opaque, packages, uses }: ReplyOf<"collected">): boolean {
  const hasDriver = packages.some((name) => DATABASE_DRIVERS.includes(name));
  return !(reachesOut || opaque || hasDriver || uses.resident);
}

/** Runs the whole suite once with no mutant. */
export async function runBaseline(
  pool: Pool,
  structuresOf: Structures["of"],
  skipFailing: boolean,
): Promise<Baseline> {
  const proof = proveChildImports(pool.workspace.project, pool.worker().copy, pool.context);
  const running = runGreen(pool, skipFailing, (collected) => {
    if (canCollectBeside(collected)) pool.startOneStream();
  });
  await allFinished<unknown>([proof, running]);
  const green = await running;
  const baseline = await describeRun(pool, green, structuresOf);
  if (baseline.suite.place === undefined) await pool.endStreams();
  await checkSharing(pool, green);
  return baseline;
}
