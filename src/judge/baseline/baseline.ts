import { isLoopback } from "../../model/address.js";
import { unique } from "../../model/collections.js";
import { digest } from "../../model/digest.js";
import type { LoadedModule } from "../../model/structure.js";
import type { FileUse, Suite, Test } from "../../model/suite.js";
import { isWithin } from "../../system/files.js";
import { details, type GuardEvent, type InputKind } from "../../workspace/working-copy.js";
import { limitsFor } from "../execute/limits.js";
import { allFinished, type Pool } from "../execute/pool.js";
import type { ReplyOf } from "../execute/protocol.js";
import { Worker } from "../execute/worker.js";
import { testsThatDiffer } from "../plan/impact.js";
import { type GreenRun, runGreen } from "./green-run.js";
import { proveChildImports, proveTestImports } from "./imports-proof.js";
import { type Observation, observe } from "./observation.js";
import { disposableService, NATIVE_CLIENTS, nativeClientIn } from "./services.js";
import type { Structures } from "./structures.js";

/** What one traced run with no mutant has shown. */
export interface Baseline {
  suite: Suite;
  /** By path, for the files that the tests run or read. */
  uses: ReadonlyMap<string, FileUse>;
  modules: ReadonlyMap<string, LoadedModule>;
}

function describeTests({ observation, untraceable }: GreenRun): Test[] {
  return observation.tests.map(({ id, file, seconds, setUps, directSeconds, holds, ...test }) => {
    const untraced = test.untraced || untraceable.has(id) || undefined;
    return {
      id,
      file,
      seconds,
      setUps: setUps || undefined,
      directSeconds,
      holds: holds.some(Boolean) ? holds : undefined,
      opaque: test.opaque || untraced,
      untraced,
    };
  });
}

/** Adds what the pool's runs have asked for so far. A mutant may ask for more than the tests do. */
export function withInputs({ workspace }: Pool, suite: Suite, earlier?: Suite): Suite {
  const all = (field: "touched" | "imports" | "variables" | "outsideModules", kind: InputKind) =>
    unique([...suite[field], ...(earlier?.[field] ?? []), ...workspace.inputsOf(kind)]).sort();
  return {
    ...suite,
    touched: all("touched", "read"),
    imports: all("imports", "import"),
    variables: all("variables", "variable"),
    outsideModules: all("outsideModules", "outside"),
  };
}

function describeSuite(pool: Pool, green: GreenRun, traced: string[], service?: string): Suite {
  const { observation, outcome, flaky, failing } = green;
  const modules = observation.finished?.modules ?? {};
  const outside = proveTestImports(pool.workspace.project, pool.worker().copy, modules);
  const tests = describeTests(green);
  const writes = details(outcome.events, "created", "changed").sort();
  const usesServices = writes.length > 0 || service !== undefined;
  const libraries = Object.entries(observation.collected?.modules ?? {}).filter(
    ([name, path]) => !isWithin(path, pool.worker().copy.root) && !name.startsWith("_mutsieve"),
  );
  const needsCare =
    usesServices ||
    pool.workspace.isAdapted ||
    pool.skip.size > 0 ||
    details(outcome.events, "bind").some((address) => address !== "port 0");
  return withInputs(pool, {
    tests,
    flaky,
    failing,
    collectSeconds: observation.collected?.seconds ?? 0,
    peakBytes: observation.finished?.peakBytes ?? 0,
    busyShare: observation.finished?.busyShare ?? 1,
    traced,
    libraries: digest(libraries.map(([name]) => name).sort()),
    ...{ touched: [], imports: [], variables: [], outsideModules: outside },
    opened: observation.collected?.opened ?? [],
    writes,
    usesServices,
    addresses: details(outcome.events, "connect").filter((each) => !isLoopback(each) || service),
    server: service,
    databases: pool.workspace.postgres.contents,
    place: needsCare ? undefined : pool.place,
  });
}

/** Drops to one job if two runs at once would meet at a server, a port or a file. */
async function checkSharing(pool: Pool, green: GreenRun, service?: string): Promise<void> {
  const isDjangos = pool.hasDjango && service !== undefined && service in NATIVE_CLIENTS;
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
  return new Map<string, LoadedModule>(
    paths.map((path) => [
      path,
      { structure: described.get(path), isDynamic: dynamic.includes(path) },
    ]),
  );
}

/** Whether a second collection would leave the running tests alone. */
function canCollectBeside({ reachesOut, opaque, modules, uses }: ReplyOf<"collected">): boolean {
  return !(reachesOut || opaque || nativeClientIn(modules) || uses.resident);
}

export interface BaselineRequest {
  skipFailing: boolean;
  /** The files whose lines are to be traced. */
  traced: string[];
  structuresOf: Structures["of"];
  /** A run on the second worker. With none, that worker collects the tests meanwhile. */
  beside?: Promise<unknown>;
}

/** Runs the whole suite once with no mutant. */
export async function runBaseline(pool: Pool, request: BaselineRequest): Promise<Baseline> {
  const { skipFailing, traced, structuresOf, beside } = request;
  const proof = proveChildImports(pool.workspace.project, pool.worker().copy, pool.context);
  const running = runGreen(pool, skipFailing, traced, (collected) => {
    if (!beside && canCollectBeside(collected)) pool.startOneStream();
  });
  await allFinished<unknown>([proof, running, beside ?? proof]);
  const green = await running;
  const service = await disposableService(pool, green);
  const suite = describeSuite(pool, green, traced, service);
  if (suite.place === undefined) await pool.endStreams();
  await checkSharing(pool, green, service);
  const modules = await describeModules(green.observation, structuresOf);
  return { suite, uses: green.observation.uses, modules };
}

/** Runs the suite backwards, with the limits and the write guard of an earlier baseline. */
export async function runBackwards(
  pool: Pool,
  earlier: Suite,
  traced: string[],
): Promise<Observation> {
  const { copy } = pool.worker(Math.min(1, pool.jobs - 1));
  copy.allow({ writes: earlier.writes });
  const conditions = () => ({
    ...pool.conditions(),
    limits: limitsFor(pool.workspace.project, earlier),
  });
  const worker = new Worker(copy, { conditions, variables: {}, signal: pool.context.signal });
  return (await observe(worker, { reverse: true, trace: traced }, { files: new Map() }))
    .observation;
}

/** The tests that pass both ways, and run the same code. */
export function selfContainedTests(baseline: Baseline, { tests, uses }: Observation): Set<string> {
  const differing = testsThatDiffer(baseline, { suite: { tests }, uses });
  return new Set(
    tests.flatMap(({ id, outcome }) => (outcome === "failed" || differing.has(id) ? [] : id)),
  );
}
