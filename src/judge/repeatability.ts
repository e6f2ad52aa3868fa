import type { Established } from "./baseline.js";
import { linesThatDiffer, observe } from "./observation.js";
import type { Pool } from "./pool.js";
import type { Reach } from "./reach.js";
import type { Worker } from "./worker.js";

/** About what a new fork costs a mutant: copied pages, and libraries that start cold. */
const FORK_SECONDS = 0.03;
const SUITE_RUNS_TO_LEARN = 2;

/** Which mutants may be judged in a fork that has judged others. Until that is learnt, none. */
export class Repeatability {
  /** Each test's time on its second run in a process. */
  readonly seconds = new Map<string, number>();
  private firstUseLines: Map<string, number[]> | undefined;

  constructor(private readonly baseline: Established) {}

  isWorthLearning(mutants: number): boolean {
    const suiteSeconds = this.baseline.suite.tests.reduce((sum, { seconds }) => sum + seconds, 0);
    return !this.firstUseLines && mutants * FORK_SECONDS > SUITE_RUNS_TO_LEARN * suiteSeconds + 0.5;
  }

  /** Runs the suite twice in one fork, to see what passes again and which lines run only once. */
  async learn(pool: Pool, worker: Worker): Promise<void> {
    const first = await pool.run(worker, "collected", { stay: "always" });
    if (!first.stays || first.failed !== undefined) return worker.dismissFork();
    const { observation } = await observe(pool, worker, "collected", {
      stay: "always",
      trace: true,
    });
    await worker.dismissFork();
    if (!observation.finished) return;
    for (const { id, outcome, seconds, opaque } of observation.tests) {
      if (outcome !== "failed" && !opaque) this.seconds.set(id, seconds);
    }
    const { suite, uses } = this.baseline;
    this.firstUseLines = linesThatDiffer({ tests: suite.tests, uses }, observation);
  }

  allows(path: string, { span: [first, last], tests, isShared }: Reach): boolean {
    if (!this.firstUseLines || isShared || !tests.every(({ id }) => this.seconds.has(id)))
      return false;
    return !this.firstUseLines.get(path)?.some((line) => first <= line && line <= last);
  }
}
