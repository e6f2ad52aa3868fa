import type { Suite } from "../model/suite.js";
import { checkCache } from "../system/faults.js";
import { UnreliableTest } from "./diagnosis.js";
import { limitsFor } from "./limits.js";
import type { Outcome } from "./outcome.js";
import type { Pool } from "./pool.js";
import type { Timeline } from "./timeline.js";
import { unlessStreamEnded, type Worker } from "./worker.js";

/** One way to run a mutant, and the same way with no mutant. */
export interface Attempt {
  /** Names the starting point, so that attempts from it share their controls. */
  start: string;
  /** The position of its first test. Absent if it begins before collection. */
  from?: number;
  isFork: boolean;
  /** Nothing outside the copy can change the outcome, so a control that has passed stays good. */
  isIsolated: boolean;
  run(worker: Worker): Promise<Outcome>;
  /** Runs as far as the test at a position, or to the end. */
  control(worker: Worker, until: number | undefined): Promise<Outcome>;
}

export interface Confirmed extends Outcome {
  isIntermittent: boolean;
}

/** Where it is not isolated, a whole run stands for this many times its own length. */
const VALID_FOR = { factor: 10, leastSeconds: 5 };
const SLOWER = { factor: 3, seconds: 1, widening: 3, most: 81 };

/** Credits a mutant with a failure only if the same run passes without it. */
export class Controls {
  /** Whether a kill rests on an earlier control, and no whole run has passed since. */
  hasUncheckedKills = false;
  private readonly passed = new Map<string, { until: number; expires: number }>();
  /** Tests that have failed twice with one mutant. */
  private readonly proven = new Set<string>();
  private slowdown = 1;

  constructor(
    private readonly pool: Pool,
    private readonly suite: Suite,
    private readonly timeline: Timeline,
    private readonly reliable: ReadonlySet<string>,
  ) {}

  forget(): void {
    this.passed.clear();
  }

  /** Runs an attempt with no mutant, and throws unless it passes. */
  async control(worker: Worker, attempt: Attempt, until: number | undefined): Promise<Outcome> {
    const outcome = await attempt.control(worker, until);
    if (this.widenIfSlow(outcome, attempt, until)) return this.control(worker, attempt, until);
    if (outcome.failed !== undefined) {
      const fails = async (other: Worker) =>
        (await attempt.control(other, until).catch(unlessStreamEnded))?.code !== 0;
      throw new UnreliableTest(outcome.failed, true, attempt.isFork ? fails : undefined);
    }
    const seconds = Math.max(VALID_FOR.leastSeconds, VALID_FOR.factor * outcome.seconds);
    const isBrief = attempt.from === undefined ? seconds * 1000 : 0;
    const known = attempt.isIsolated ? (this.passed.get(attempt.start)?.until ?? -1) : -1;
    this.passed.set(attempt.start, {
      until: Math.max(known, outcome.reached ?? Number.POSITIVE_INFINITY),
      expires: attempt.isIsolated ? Number.POSITIVE_INFINITY : performance.now() + isBrief,
    });
    return outcome;
  }

  private isControlled({ start, from }: Attempt, until = Number.POSITIVE_INFINITY): boolean {
    const known = this.passed.get(start);
    if (!known || known.until < until || performance.now() >= known.expires) return false;
    this.hasUncheckedKills ||= from === undefined;
    return true;
  }

  /** With `isSurprising`, no earlier control will do. */
  async confirm(worker: Worker, attempt: Attempt, isSurprising = false): Promise<Confirmed> {
    const outcome = await attempt.run(worker);
    const { failed: test, ending, repeats } = outcome;
    if (test === undefined) return { ...outcome, isIntermittent: false };
    if (ending !== "assertion") checkCache(this.pool.workspace.folder);
    const [until, slowdown] = [this.timeline.endOfFailure(outcome), this.slowdown];
    const isSuspect = isSurprising || ending === "timeout" || repeats === false;
    if (isSuspect || !this.isControlled(attempt, until)) await this.control(worker, attempt, until);
    if (ending === "timeout") {
      if (this.slowdown > slowdown) return this.confirm(worker, attempt);
      return { ...outcome, isIntermittent: false };
    }
    // Something outside may have failed for a moment, and mended before the control.
    const isRepeated = repeats === true && attempt.isIsolated;
    const needsRepeat = repeats === false || !(isRepeated || this.proven.has(test));
    const isIntermittent = needsRepeat && (await attempt.run(worker)).failed === undefined;
    if (isIntermittent && !this.reliable.has(test)) throw new UnreliableTest(test, false);
    if (!isIntermittent) this.proven.add(test);
    return { ...outcome, isIntermittent };
  }

  /** Widens the limits if the tests are now much slower than they were. True if that ended this run. */
  private widenIfSlow(control: Outcome, { from }: Attempt, until: number | undefined): boolean {
    const start = from === undefined ? this.suite.collectSeconds : 0;
    const usual = start + this.timeline.seconds(from ?? 0, until);
    const isOutOfTime = control.ending === "timeout" && !control.wasIdle;
    const isSlow =
      control.failed === undefined &&
      control.seconds > this.slowdown * (SLOWER.factor * usual + SLOWER.seconds);
    if (!(isOutOfTime || isSlow) || this.slowdown >= SLOWER.most) return false;
    this.slowdown *= SLOWER.widening;
    this.pool.limits = limitsFor(this.pool.workspace.project, this.suite, this.slowdown);
    return isOutOfTime;
  }
}
