import { digest } from "../model/digest.js";
import type { Suite } from "../model/suite.js";
import { limitsFor } from "./limits.js";
import type { Pool } from "./pool.js";
import type { Level, Trial } from "./protocol.js";
import type { Files, Outcome, Worker } from "./worker.js";

/** A test misbehaved with no mutant to blame. Judging stops until that is understood. */
export class Unsteady extends Error {
  constructor(
    readonly test: string,
    readonly seenFailing: boolean,
  ) {
    super(`${test} is unsteady`);
  }
}

export interface Attempt {
  level: Level;
  trial: Trial;
}

export type Finding =
  /** The tests failed or hung, and the mutant is the cause. */
  | { kind: "detected"; outcome: Outcome; isIntermittent: boolean }
  | { kind: "passed"; outcome: Outcome }
  /** These tests cannot tell: they fail without the mutant too, or it could not be swapped in. */
  | { kind: "inconclusive"; isRefused: boolean };

/** A passing control stands for this many times its own length, so controls cost a tenth at most. */
const VALID_FOR = { factor: 10, leastSeconds: 5 };
const RECHECKED_UP_TO_SECONDS = 0.05;
const TRIED_IN_A_USED_FORK = 6;
const SLOWER = { factor: 3, seconds: 1, widening: 3, most: 81 };

/** Runs a mutant, and credits it with a failure only if the same tests pass without it. */
export class Controls {
  /** Whether any kill rests on a control that ran at another time. */
  hasReliedOnMemory = false;
  private readonly passed = new Map<string, { outcome: Outcome; until: number }>();
  private readonly proven = new Set<string>();
  private readonly seconds: Map<string, number>;
  private slowdown = 1;

  constructor(
    private readonly pool: Pool,
    private readonly suite: Suite,
    private readonly steady: ReadonlySet<string> = new Set(),
  ) {
    this.seconds = new Map(suite.tests.map(({ id, seconds }) => [id, seconds]));
  }

  forget(): void {
    this.passed.clear();
  }

  /** The same attempt with no mutant. */
  async control(worker: Worker, { level, trial }: Attempt, mustBeNew = false): Promise<Outcome> {
    const { swap, trusted, stay, ...plain } = trial;
    // A digest of state holds paths, so it means something only to the worker that made it.
    const key = digest(level, plain, trial.compareState && worker.pristineState);
    const known = this.passed.get(key);
    if (known && !mustBeNew && (trial.compareState || performance.now() < known.until))
      return known.outcome;
    const outcome = await this.pool.run(worker, level, plain);
    if (outcome.failed !== undefined) this.forget();
    else {
      const validSeconds = Math.max(VALID_FOR.leastSeconds, VALID_FOR.factor * outcome.seconds);
      this.passed.set(key, { outcome, until: performance.now() + 1000 * validSeconds });
    }
    return outcome;
  }

  private isSlow(test: string): boolean {
    return (this.seconds.get(test) ?? 0) > RECHECKED_UP_TO_SECONDS;
  }

  /**
   * Tries the first few tests in a fork that has judged other mutants, which costs far less than a
   * new one. Only a confirmed kill counts there: what those trials left in other libraries' state
   * could make a test pass.
   */
  private async killInUsedFork(
    worker: Worker,
    { level, trial }: Attempt,
    files: Files,
  ): Promise<Outcome | undefined> {
    const tests = trial.tests?.slice(0, TRIED_IN_A_USED_FORK).filter((test) => !this.isSlow(test));
    if (!trial.stay || !worker.hasUsedFork || !tests?.length) return undefined;
    const outcome = await this.pool.run(
      worker,
      level,
      { tests, swap: trial.swap, stay: true, reuse: true },
      { files },
    );
    return outcome.recheck === "confirmed" || outcome.timedOut ? outcome : undefined;
  }

  async attempt(worker: Worker, attempt: Attempt, files: Files): Promise<Finding> {
    const isTrusted = (test: string) => this.proven.has(test) && this.isSlow(test);
    const trusted =
      attempt.trial.swap && (attempt.trial.tests ?? [...this.proven]).filter(isTrusted);
    const run = () =>
      this.pool.run(worker, attempt.level, { ...attempt.trial, trusted }, { files });
    const outcome = (await this.killInUsedFork(worker, attempt, files)) ?? (await run());
    const test = outcome.failed;
    if (outcome.refused !== undefined) return { kind: "inconclusive", isRefused: true };
    if (test === undefined) return { kind: "passed", outcome };
    let isIntermittent = false;
    if (outcome.recheck !== "confirmed") {
      const isSuspect = outcome.recheck !== undefined || outcome.timedOut;
      const shortened = upTo(attempt, test);
      const control = await this.control(worker, shortened, isSuspect);
      this.hasReliedOnMemory ||= !isSuspect;
      if (outcome.timedOut && this.widenIfSlow(control, shortened))
        return this.attempt(worker, attempt, files);
      if (control.failed !== undefined) {
        if (attempt.trial.tests || attempt.trial.onlyCollect)
          return { kind: "inconclusive", isRefused: false };
        throw new Unsteady(control.failed, true);
      }
      if (!outcome.timedOut && (isSuspect || !this.proven.has(test)))
        isIntermittent = (await run()).failed === undefined;
      if (isIntermittent && !this.steady.has(test)) throw new Unsteady(test, false);
    }
    if (!isIntermittent) this.proven.add(test);
    return { kind: "detected", outcome, isIntermittent };
  }

  /** Widens the limits if the tests are now much slower than they were, even with no mutant. */
  private widenIfSlow(control: Outcome, { level, trial }: Attempt): boolean {
    const tests = trial.tests ?? [...this.seconds.keys()];
    const start =
      level === "collected" && this.pool.level === level ? 0 : this.suite.collectSeconds;
    const usual = tests.reduce((sum, test) => sum + (this.seconds.get(test) ?? 0), start);
    const hasSlowed =
      control.timedOut ||
      control.seconds > this.slowdown * (SLOWER.factor * usual + SLOWER.seconds);
    if (!hasSlowed || this.slowdown >= SLOWER.most) return false;
    this.slowdown *= SLOWER.widening;
    this.pool.limits = limitsFor(this.pool.workspace.project, this.suite, this.slowdown);
    return true;
  }
}

/** An attempt as far as the test that failed. */
function upTo({ level, trial: { compareState, stay, ...trial } }: Attempt, test: string): Attempt {
  const end = trial.onlyCollect ? 0 : (trial.tests?.indexOf(test) ?? -1) + 1;
  return { level, trial: end > 0 ? { ...trial, tests: trial.tests?.slice(0, end) } : trial };
}
