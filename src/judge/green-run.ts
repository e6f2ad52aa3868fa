import { ExitCode, MutsieveError } from "../model/errors.js";
import { listed, plural, quotedTail } from "../model/wording.js";
import { type Failure, type Observed, observe } from "./observation.js";
import type { Pool } from "./pool.js";
import type { Reply, Trial } from "./protocol.js";

const MOST_ROUNDS = 6;
const REPEATS = 3;
/** With more failures than this, the suite is broken, not flaky. */
const MOST_REPEATED = 20;
const PYTEST_USAGE_ERROR = 4;

export interface GreenRun extends Observed {
  flaky: string[];
  failing: string[];
  /** Tests that fail only while they are traced, such as those of a recursion limit. */
  untraceable: Set<string>;
}

export function testsFail(failures: Failure[], fix: string): MutsieveError {
  const names = failures.map(({ test }) => test).filter(Boolean);
  const heading =
    names.length > 0
      ? `${plural(names.length, "test fails", "tests fail")} with no mutant: ${listed(names, 20)}`
      : "pytest fails with no mutant.";
  return new MutsieveError(
    `${heading}\n${quotedTail(failures[0]?.message ?? "", 20)}`,
    fix,
    ExitCode.TestsFail,
  );
}

function brokenSuite({ observation: { failures }, outcome }: Observed): MutsieveError {
  if (outcome.code === PYTEST_USAGE_ERROR && !outcome.output.includes("conftest")) {
    return new MutsieveError(
      `pytest refused its arguments or settings:\n${quotedTail(outcome.output, 10)}`,
      "Correct them, or install the plugin that they belong to.",
    );
  }
  const lacksModule = failures.some(({ message }) => message.includes("ModuleNotFoundError"));
  const canSkip = failures.every(({ test }) => test !== "");
  const fix = lacksModule
    ? "Install the project's dependencies, or name its environment with --venv"
    : "Fix that first (`mutsieve test` shows the failures in full)";
  return testsFail(
    failures,
    canSkip ? `${fix}, or pass --skip-failing to go on without these tests.` : `${fix}.`,
  );
}

export class NoTestsError extends MutsieveError {
  constructor() {
    super(
      "pytest found no tests to run in this project.",
      "Add tests (files named test_*.py), or say where they are: `mutsieve run -- PATH`, or pytest_args under [tool.mutsieve].",
    );
  }
}

const failedTests = ({ observation }: Observed) =>
  new Set(observation.failures.map(({ test }) => test));

/** Runs the suite with no mutant in a new process, traced, until it is green or known to be red. */
export async function runGreen(pool: Pool, skipFailing: boolean): Promise<GreenRun> {
  const found: Omit<GreenRun, keyof Observed> = { flaky: [], failing: [], untraceable: new Set() };
  const run = (trial: Trial) =>
    observe(pool, pool.worker(), "process", trial, { onReply: progressOf(pool) });
  for (let round = 1; ; round++) {
    const traced = await run({ trace: true, explain: true });
    const refused = traced.outcome.events
      .filter(({ kind }) => kind === "denied")
      .map(({ detail }) => detail);
    if (pool.workspace.unshare(refused)) continue;
    const suspects = [...failedTests(traced)].filter((test) => !found.untraceable.has(test));
    if (suspects.length === 0) {
      if (traced.observation.tests.every(({ outcome }) => outcome === "skipped"))
        throw new NoTestsError();
      return { ...traced, ...found };
    }
    if (suspects.includes("") || round > MOST_ROUNDS) throw brokenSuite(traced);
    const plain = await run({ explain: true });
    const kinds = await classify(suspects, plain, run);
    const red = plain.observation.failures.filter(({ test }) => kinds.get(test) === "failing");
    if (red.length > 0 && !skipFailing) {
      plain.observation.failures.splice(0, Number.POSITIVE_INFINITY, ...red);
      throw brokenSuite(plain);
    }
    for (const [test, kind] of kinds) {
      if (kind === "untraceable") found.untraceable.add(test);
      else {
        found[kind].push(test);
        pool.skip.add(test);
      }
    }
  }
}

type Kind = "failing" | "flaky" | "untraceable";

async function classify(
  suspects: string[],
  plain: Observed,
  run: (trial: Trial) => Promise<Observed>,
): Promise<Map<string, Kind>> {
  const failsPlain = failedTests(plain);
  failsPlain.delete("");
  const kinds = new Map<string, Kind>([...failsPlain].map((test) => [test, "flaky"]));
  for (const test of suspects) kinds.set(test, failsPlain.has(test) ? "failing" : "untraceable");
  for (const kind of ["failing", "untraceable"]) {
    const tests = suspects.filter((test) => kinds.get(test) === kind && test.includes("::"));
    if (tests.length === 0 || tests.length > MOST_REPEATED) continue;
    const repeats: Set<string>[] = [];
    while (repeats.length < REPEATS)
      repeats.push(
        failedTests(await run({ tests, onlyCollect: tests, trace: kind === "untraceable" })),
      );
    for (const test of tests) {
      const failures = repeats.filter((failed) => failed.has(test)).length;
      // One that always passes alone, and always fails in the suite, is broken by another test.
      if (failures < REPEATS && (failures > 0 || kind === "untraceable")) kinds.set(test, "flaky");
    }
  }
  return kinds;
}

function progressOf({ context }: Pool): (reply: Reply) => void {
  const progress = { stage: "Running the tests with no mutant", done: 0, total: 0 };
  return (reply) => {
    if (reply.type === "collected") progress.total = reply.count;
    if (reply.type === "test") context.onProgress?.({ ...progress, done: ++progress.done });
  };
}
