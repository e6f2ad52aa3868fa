import { ExitCode, MutsieveError } from "../model/errors.js";
import { testsFail } from "./green-run.js";
import { observe } from "./observation.js";
import { allFinished, type Pool } from "./pool.js";
import type { Level, Trial } from "./protocol.js";
import type { Worker } from "./worker.js";

const REPEATS = { alone: 8, inSuite: 2, sideBySide: 3 };
const MOST_DIAGNOSES_OF_ONE_TEST = 8;

/** Finds out why a test failed where it should have passed, and changes the pool to suit. */
export class Diagnosis {
  readonly flaky: string[] = [];
  /** Tests that were suspected, and never failed without a mutant. */
  readonly steady = new Set<string>();
  private readonly offences = new Map<string, number>();

  constructor(
    private readonly pool: Pool,
    private readonly usesServices: boolean,
  ) {}

  private async fails(worker: Worker, level: Level, test: string, trial: Trial): Promise<boolean> {
    const { observation } = await observe(this.pool, worker, level, trial);
    return observation.failures.some(
      (failure) => failure.test === test || test === "" || failure.test === "",
    );
  }

  private async countFailures(
    level: Level,
    test: string,
    trial: Trial,
    repeats: number,
  ): Promise<number> {
    let failures = 0;
    for (let run = 0; run < repeats; run++)
      failures += Number(await this.fails(this.pool.worker(), level, test, trial));
    return failures;
  }

  private async failsSideBySide(test: string, trial: Trial): Promise<boolean> {
    const workers = this.pool.workers();
    await allFinished(workers.map((worker) => this.pool.prepare(worker, "collected")));
    for (let run = 0; run < REPEATS.sideBySide; run++) {
      const failures = await allFinished(
        workers.map((worker) => this.fails(worker, "collected", test, trial)),
      );
      if (failures.includes(true)) return true;
    }
    return false;
  }

  private markFlaky(test: string): void {
    if (test === "") throw this.unreliable(test);
    this.flaky.push(test);
    this.pool.skip.add(test);
  }

  private unreliable(test: string): MutsieveError {
    return new MutsieveError(
      `${test || "pytest"} keeps failing now and then with no mutant.`,
      "Make it reliable, or leave it out with `-- --deselect TEST`. Finished verdicts are kept.",
      ExitCode.TestsFail,
    );
  }

  /** Whether a test gives both outcomes when run alone. It is then left out from now on. */
  async checkFlaky(test: string): Promise<"flaky" | "passes" | "fails"> {
    if (!test.includes("::")) return "fails";
    const failures = await this.countFailures(
      "collected",
      test,
      { tests: [test], onlyCollect: [test] },
      REPEATS.alone,
    );
    if (failures === 0 || failures === REPEATS.alone) return failures ? "fails" : "passes";
    this.markFlaky(test);
    return "flaky";
  }

  /** Nothing else may be running. `seenFailing` is false when it only gave two outcomes with one mutant. */
  async examine(test: string, seenFailing: boolean): Promise<void> {
    this.pool.context.onProgress?.({ stage: `Checking ${test || "the suite"} with no mutant` });
    const offences = (this.offences.get(test) ?? 0) + 1;
    this.offences.set(test, offences);
    if (offences > MOST_DIAGNOSES_OF_ONE_TEST) throw this.unreliable(test);
    if (this.pool.skip.has(test)) return;
    await this.pool.stop(); // A mutant may have damaged what a zygote holds.
    const alone = await this.checkFlaky(test);
    if (alone === "flaky") return;
    if (alone === "fails" || seenFailing) {
      const failures = await this.countFailures("collected", test, {}, REPEATS.inSuite);
      if (failures === REPEATS.inSuite) return this.examineFailing(test);
      if (failures > 0) return this.markFlaky(test);
    }
    const trial = alone === "passes" ? { tests: [test], onlyCollect: [test] } : {};
    if (
      this.pool.jobs > 1 &&
      ((seenFailing && this.usesServices) || (await this.failsSideBySide(test, trial)))
    ) {
      await this.pool.useOneJob(
        `${test || "the suite"} passes alone and fails when two runs overlap, so they share something such as a database or a port`,
      );
    } else if (!seenFailing) this.steady.add(test);
    else if (offences > 1) this.markFlaky(test);
  }

  /** It fails every time now: because of the fork, or because the suite has gone red. */
  private async examineFailing(test: string): Promise<void> {
    const { observation } = await observe(this.pool, this.pool.worker(), "process", {
      explain: true,
    });
    const failures = observation.failures.filter((failure) => failure.test === test || test === "");
    if (failures.length > 0) {
      throw testsFail(
        failures,
        "It passed when this run began, so something outside the working copy has changed, such as a database. Put that right and run again: verdicts that it did not decide are kept.",
      );
    }
    if (this.pool.level === "process") this.markFlaky(test);
    else this.pool.stepBack(`${test || "the suite"} passes in a new process and fails in a fork`);
  }
}
