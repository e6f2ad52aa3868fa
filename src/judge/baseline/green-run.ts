import { inOrder } from "../../model/collections.js";
import { MutsieveError } from "../../model/errors.js";
import { unusedFile } from "../../model/suite.js";
import { listed } from "../../model/wording.js";
import type { Project } from "../../project/project.js";
import { runnerName } from "../../project/test-command.js";
import type { Pool } from "../execute/pool.js";
import type { Reply, ReplyOf, Selection } from "../execute/protocol.js";
import { brokenSuite, NoTestsError } from "./failing-suite.js";
import { type Observed, observe } from "./observation.js";
import { checkConfinement, checkDatabases, foreignServers } from "./services.js";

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
type Run = (request: Selection, isTraced?: boolean) => Promise<Observed>;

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
      repeats.push(failedTests(await run({ only: tests }, kind === "untraceable")));
    for (const test of tests) {
      const failures = repeats.filter((failed) => failed.has(test)).length;
      // One that always passes alone, and always fails in the suite, is broken by another test.
      if (failures < REPEATS && (failures > 0 || kind === "untraceable")) kinds.set(test, "flaky");
    }
  }
  return kinds;
}

function progressOf(pool: Pool): (reply: Reply) => void {
  const progress = { stage: BASELINE_STAGE, done: 0, total: 0 };
  return (reply) => {
    if (reply.type === "collected") progress.total = reply.count;
    if (reply.type === "test") pool.report({ ...progress, done: ++progress.done });
  };
}

/** The suite skips the tests that are left out, so their lines are those of the run in which they failed. */
function addLeftOutCoverage(
  { observation }: Observed,
  earlier: Observed[],
  leftOut: ReadonlySet<string>,
) {
  const positions = new Map(observation.tests.map(({ id }, position) => [id, position]));
  for (const {
    observation: { uses, tests },
  } of earlier) {
    for (const [path, { lines }] of uses) {
      const use = observation.uses.get(path) ?? unusedFile();
      observation.uses.set(path, use);
      for (const [line, runners] of Object.entries(lines)) {
        const ids = runners.map((at) => tests[at]?.id ?? "").filter((id) => leftOut.has(id));
        const added = ids.flatMap((id) => positions.get(id) ?? []);
        if (added.length > 0) use.lines[line] = inOrder(use.lines[line] ?? [], added);
      }
    }
  }
}

/** A plain command may do anything unseen, but it must be seen to run the copy's code. */
function acceptCommand({ layout }: Project, { observation }: Observed): void {
  for (const test of observation.tests) test.opaque = true;
  if (observation.namesOf("imported", "loaded").some((path) => layout.sources.includes(path)))
    return;
  throw new MutsieveError(
    `${runnerName(layout.tests)} ran none of the sources in mutsieve's working copy, so no mutant would be seen.`,
    "Have test_command start `python` from PATH. A command that brings its own environment, as tox, `uv run` and Docker do, tests other files: give the command that it runs.",
  );
}

/** Runs the suite with no mutant in a new process, traced, until it passes or is known to fail. */
export async function runGreen(
  pool: Pool,
  skipFailing: boolean,
  trace: readonly string[],
  onCollected?: OnCollected,
): Promise<GreenRun> {
  const found: Omit<GreenRun, keyof Observed> = { flaky: [], failing: [], untraceable: new Set() };
  const { layout } = pool.workspace.project;
  const earlier: Observed[] = [];
  const run: Run = (request, isTraced) => {
    const report = progressOf(pool);
    const onReply = (reply: Reply) => {
      report(reply);
      if (reply.type === "collected" && earlier.length === 0) onCollected?.(reply);
    };
    return observe(pool.worker(), { ...request, trace: isTraced ? trace : undefined }, { onReply });
  };
  for (let round = 1; ; round++) {
    const traced = await run({}, true);
    addLeftOutCoverage(traced, earlier, pool.skip);
    earlier.push(traced);
    const { tests, collected, failures } = traced.observation;
    const finished = traced.observation.finished && tests.length >= (collected?.count ?? 0);
    const refused = traced.outcome.events.filter(({ kind }) => kind === "denied");
    // What follows may replace the copies, or leave tests out.
    if (refused.length + failures.length > 0) await pool.endStreams();
    checkDatabases(pool);
    if (pool.workspace.unshare(refused.map(({ detail }) => detail))) continue;
    const suspects = [...failedTests(traced)].filter((test) => !found.untraceable.has(test));
    if (suspects.length === 0 && finished) {
      if (tests.every(({ outcome }) => outcome === "skipped")) throw new NoTestsError(layout.tests);
      if (layout.tests.driver === "command") acceptCommand(pool.workspace.project, traced);
      return { ...traced, ...found };
    }
    const hasNotBegun = suspects.includes("") && tests.length === 0;
    await foreignServers(pool, traced);
    const plain = hasNotBegun ? traced : await run({});
    const persistent = plain.observation.failures.filter(({ test }) => suspects.includes(test));
    if (persistent.length > 0) {
      if (!skipFailing && pool.workspace.postgres.stopCopying()) continue;
      await checkConfinement(pool, plain, persistent);
    }
    if (hasNotBegun || round > MOST_ROUNDS) throw brokenSuite(pool, traced, failures);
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
