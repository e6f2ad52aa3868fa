import { listed } from "../model/wording.js";
import { brokenSuite, NoTestsError } from "./failing-suite.js";
import { type Observed, type ObserveRequest, observe } from "./observation.js";
import type { Pool } from "./pool.js";
import type { Reply, ReplyOf } from "./protocol.js";

export const BASELINE_STAGE = "Running the tests with no mutant";
const MOST_ROUNDS = 6;
const REPEATS = 3;
/** With more failures than this, the suite is broken, not flaky. */
const MOST_REPEATED = 20;

export interface GreenRun extends Observed {
  flaky: string[];
  failing: string[];
  /** Tests that fail only while they are traced, such as those of a recursion limit. */
  untraceable: Set<string>;
}

type OnCollected = (reply: ReplyOf<"collected">) => void;
type Kind = "failing" | "flaky" | "untraceable";
type Run = (request: ObserveRequest) => Promise<Observed>;

const failedTests = ({ observation }: Observed) =>
  new Set(observation.failures.map(({ test }) => test));

/** Why each of these failed in a traced run. `plain` is a run with no tracing. */
async function classify(suspects: string[], plain: Observed, run: Run): Promise<Map<string, Kind>> {
  const failsPlain = failedTests(plain);
  const kinds = new Map<string, Kind>([...failsPlain].map((test) => [test, "flaky"]));
  if (failsPlain.has("")) kinds.set("", "failing");
  for (const test of suspects) kinds.set(test, failsPlain.has(test) ? "failing" : "untraceable");
  for (const kind of ["failing", "untraceable"]) {
    const tests = suspects.filter((test) => kinds.get(test) === kind && test.includes("::"));
    if (tests.length === 0 || tests.length > MOST_REPEATED) continue;
    const repeats: Set<string>[] = [];
    while (repeats.length < REPEATS)
      repeats.push(failedTests(await run({ only: tests, trace: kind === "untraceable" })));
    for (const test of tests) {
      const failures = repeats.filter((failed) => failed.has(test)).length;
      // One that always passes alone, and always fails in the suite, is broken by another test.
      if (failures < REPEATS && (failures > 0 || kind === "untraceable")) kinds.set(test, "flaky");
    }
  }
  return kinds;
}

function progressOf({ context }: Pool): (reply: Reply) => void {
  const progress = { stage: BASELINE_STAGE, done: 0, total: 0 };
  return (reply) => {
    if (reply.type === "collected") progress.total = reply.count;
    if (reply.type === "leftOut") progress.total--;
    if (reply.type === "test") context.onProgress?.({ ...progress, done: ++progress.done });
  };
}

export function runTraced(
  pool: Pool,
  request: ObserveRequest = {},
  onCollected?: OnCollected,
): Promise<Observed> {
  const report = progressOf(pool);
  const onReply = (reply: Reply) => {
    report(reply);
    if (reply.type === "collected") onCollected?.(reply);
  };
  return observe(pool.worker(), { ...request, trace: true }, { onReply });
}

/** Runs the suite with no mutant in a new process, traced, until it passes or is known to fail. */
export async function runGreen(
  pool: Pool,
  skipFailing: boolean,
  onCollected?: OnCollected,
): Promise<GreenRun> {
  const found: Omit<GreenRun, keyof Observed> = { flaky: [], failing: [], untraceable: new Set() };
  const run: Run = (request) => observe(pool.worker(), request, { onReply: progressOf(pool) });
  for (let round = 1; ; round++) {
    const traced = await runTraced(pool, {}, round === 1 ? onCollected : undefined);
    const { tests, finished, failures } = traced.observation;
    const refused = traced.outcome.events.filter(({ kind }) => kind === "denied");
    // What follows may replace the copies, or leave tests out.
    if (refused.length + failures.length > 0) await pool.endStreams();
    if (pool.workspace.unshare(refused.map(({ detail }) => detail))) continue;
    const suspects = [...failedTests(traced)].filter((test) => !found.untraceable.has(test));
    if (suspects.length === 0 && finished) {
      if (tests.every(({ outcome }) => outcome === "skipped")) throw new NoTestsError();
      return { ...traced, ...found };
    }
    const hasNotBegun = suspects.includes("") && tests.length === 0;
    if (hasNotBegun || round > MOST_ROUNDS) throw brokenSuite(pool, traced, failures);
    const plain = await run({});
    const kinds = await classify(suspects, plain, run);
    const red = plain.observation.failures.filter(({ test }) => kinds.get(test) === "failing");
    // A test may depend on the temporary folder's name, or on its file system.
    if (red.length > 0 && pool.workspace.leaveMemory()) continue;
    // A hook of the project's may let the run pass all the same.
    const isRefused = plain.outcome.code !== 0 && !skipFailing;
    if (red.some(({ test }) => isRefused || test === "")) throw brokenSuite(pool, plain, red);
    for (const [test, kind] of kinds) {
      if (kind === "untraceable") found.untraceable.add(test);
      else {
        found[kind].push(test);
        pool.skip.add(test);
      }
    }
    const leftOut = [...kinds.keys()].filter((test) => !found.untraceable.has(test));
    if (leftOut.length === 0 && finished) return { ...traced, ...found };
    if (leftOut.length > 0)
      pool.context.onNotice?.(`Running the tests again, without ${listed(leftOut, 3)}.`);
  }
}
