import { ExitCode, MutsieveError } from "../../model/errors.js";
import { failingSuite } from "../baseline/failing-suite.js";
import { type Observed, observe } from "../baseline/observation.js";
import { checkConfinement } from "../baseline/services.js";
import { allFinished, type Pool } from "./pool.js";
import type { Selection } from "./protocol.js";
import type { Worker } from "./worker.js";

const REPEATS = { alone: 6, inSuite: 3, sideBySide: 3 };
const MOST_DIAGNOSES_OF_ONE_TEST = 8;

/** A test misbehaved with no mutant to blame. Judging stops until that is understood. */
export class UnreliableTest extends Error {
  constructor(
    /** Empty for the run as a whole. */
    readonly test: string,
    /** False when it only gave two outcomes with one mutant. */
    readonly seenFailing: boolean,
  ) {
    super(`${test} is unreliable`);
  }
}

function failuresOf({ observation }: Observed, test: string) {
  return observation.failures.filter(
    (each) => [each.test, test].includes("") || each.test === test,
  );
}

/** Finds out why a test failed where it should have passed, and changes the pool to suit. */
export class Diagnosis {
  readonly flaky: string[] = [];
  /** Tests that were suspected, and never failed without a mutant. */
  readonly reliable = new Set<string>();
  private readonly offences = new Map<string, number>();
  private lastFailure: Observed | undefined;

  constructor(private readonly pool: Pool) {}

  private async fails(worker: Worker, test: string, selection: Selection): Promise<boolean> {
    const run = await observe(worker, selection, { files: new Map() });
    if (failuresOf(run, test).length > 0) this.lastFailure = run;
    return this.lastFailure === run;
  }

  /**
   * A test whose data a mutant has damaged may fail until its own runs have mended that. So only a
   * failure after a pass shows that it is flaky.
   */
  private async repeated(test: string, selection: Selection, runs: number) {
    let hasPassed = false;
    for (let run = 0; run < runs; run++) {
      if (!(await this.fails(this.pool.worker(), test, selection))) hasPassed = true;
      else if (hasPassed) return "flaky";
    }
    return hasPassed ? "passes" : "fails";
  }

  private async failsSideBySide(test: string, selection: Selection): Promise<boolean> {
    for (let run = 0; run < REPEATS.sideBySide && this.pool.jobs > 1; run++) {
      const workers = this.pool.workerIndexes().map((index) => this.pool.worker(index));
      const runs = workers.map((worker) => this.fails(worker, test, selection));
      if ((await allFinished(runs)).includes(true)) return true;
    }
    return false;
  }

  private markFlaky(test: string): true {
    if (!test.includes("::")) throw this.tooUnreliable(test);
    this.flaky.push(test);
    this.pool.skip.add(test);
    return true;
  }

  private failing(test: string, fix: string): MutsieveError | undefined {
    const run = this.lastFailure;
    return run && failingSuite(this.pool, run, failuresOf(run, test), fix);
  }

  private tooUnreliable(test: string): MutsieveError {
    const fix =
      "It fails only now and then. Make it reliable, or leave it out with `-- --deselect TEST`. Finished verdicts are kept.";
    const problem = `${test || "The suite"} has failed with no mutant.`;
    return this.failing(test, fix) ?? new MutsieveError(problem, fix, ExitCode.TestsFail);
  }

  /**
   * Returns whether it has found and removed the cause, and throws if the suite now always fails.
   * Nothing else may be running.
   */
  async examine(test: string, seenFailing: boolean): Promise<boolean> {
    const { pool } = this;
    const name = test || "the suite";
    pool.report({ stage: `Checking ${name} with no mutant` });
    const offences = (this.offences.get(test) ?? 0) + 1;
    this.offences.set(test, offences);
    if (offences > MOST_DIAGNOSES_OF_ONE_TEST) throw this.tooUnreliable(test);
    if (pool.skip.has(test)) return true;
    const selection = { only: [test] };
    const alone = test.includes("::")
      ? await this.repeated(test, selection, REPEATS.alone)
      : "fails";
    if (alone === "flaky") return this.markFlaky(test);
    const needsSuite = alone === "fails" || seenFailing;
    const inSuite = needsSuite ? await this.repeated(test, {}, REPEATS.inSuite) : "passes";
    if (inSuite === "flaky") return this.markFlaky(test);
    if (inSuite === "fails") {
      const run = this.lastFailure;
      if (run) await checkConfinement(pool, run, failuresOf(run, test));
      throw this.failing(
        test,
        "It passed when this run began, so something outside the working copy has changed, such as a database. Put that right and run again: verdicts that it did not decide are kept.",
      );
    }
    if (await this.failsSideBySide(test, alone === "fails" ? {} : selection)) {
      pool.useOneJob(
        `${name} passes alone and fails when two runs overlap, so they share something such as a database or a port`,
      );
      return true;
    }
    if (!seenFailing) this.reliable.add(test);
    else if (offences > 1) pool.useOneJob(`${name} fails now and then`);
    return false;
  }
}
