import { range } from "../../model/collections.js";
import type { Suite } from "../../model/suite.js";
import { checkCache } from "../../system/faults.js";
import { FILLER_SECONDS, type Step, skipsBefore } from "../plan/steps.js";
import { NEW_PROCESS, type Timeline } from "../plan/timeline.js";
import { UnreliableTest } from "./diagnosis.js";
import { limitsFor } from "./limits.js";
import type { Outcome } from "./outcome.js";
import type { Pool } from "./pool.js";
import type { StepRunner } from "./step-runner.js";
import type { Worker } from "./worker.js";

/** Where it is not isolated, a control of the whole suite stands for this many times its length. */
const VALID_FOR = { factor: 10, leastSeconds: 5 };
const SLOWER = { factor: 3, seconds: 1, widening: 3, most: 81 };

/** A tree of runs that have passed with no mutant. Runs that begin alike share their first nodes. */
interface Passed {
  next: Map<number, Passed>;
  expires: number;
}
const noneYet = (): Passed => ({ next: new Map(), expires: 0 });

function childOf({ next }: Passed, key: number): Passed {
  const child = next.get(key) ?? noneYet();
  next.set(key, child);
  return child;
}

export type Finding =
  | { kind: "confirmed"; isIntermittent: boolean }
  /** The time limits were too tight, and are wider now. */
  | { kind: "repeat" }
  /** The run fails with no mutant too, though the suite does not. */
  | { kind: "unfit"; position: number | undefined; wasIdle: boolean };

/** Credits a mutant with a failure only if the same run passes without it. */
export class Controls {
  /** Whether a kill rests on an earlier control that something outside may have overtaken. */
  hasUncheckedKills = false;
  private passed = noneYet();
  /** Tests that have failed twice with one mutant. */
  private readonly proven = new Set<string>();
  private slowdown = 1;

  constructor(
    private readonly pool: Pick<Pool, "limits" | "workspace" | "profile">,
    private readonly suite: Suite,
    private readonly timeline: Timeline,
    private readonly runner: Pick<StepRunner, "run" | "control" | "isIsolated">,
    /** Tests that were suspected, and never failed without a mutant. */
    private readonly reliable: ReadonlySet<string>,
  ) {}

  forget(): void {
    this.passed = noneYet();
  }

  /** `killer` is the position of the test that failed, if one did. */
  async examine(worker: Worker, step: Step, outcome: Outcome, killer?: number): Promise<Finding> {
    const { failed = "", ending } = outcome;
    if (ending !== "assertion") checkCache(this.pool.workspace.folder);
    const [isIsolated, slowdown] = [this.runner.isIsolated(worker), this.slowdown];
    const last = ending === "collection" ? (step.tests?.[0] ?? 0) : killer;
    // A stream has run the same tests, so the only question is whether this one works in a fork.
    const isLikeStream =
      isIsolated && !worker.stop?.hasThreads && last !== undefined && !skipsBefore(step, last);
    const nodesTo = (position: number | undefined) => this.nodesTo(step, position, isLikeStream);
    if (ending === "timeout" || performance.now() >= (nodesTo(last).at(-1)?.expires ?? 0)) {
      const wider = isLikeStream && step.tests ? this.widened(step, last) : undefined;
      const end = wider?.tests?.at(-1) ?? last;
      const control = await this.control(worker, wider ?? step, end);
      const stopsAt = this.timeline.positionOf(control.failed ?? "") ?? -1;
      if (control.failed !== undefined && !(wider && stopsAt > (last ?? 0)))
        return this.unfit(worker, step, control, last);
      const seconds = Math.max(VALID_FOR.leastSeconds, VALID_FOR.factor * control.seconds);
      const brief = step.start < 0 ? performance.now() + 1000 * seconds : 0;
      const passed = control.failed === undefined ? (wider?.tests ?? [last]) : [last];
      for (const node of passed.flatMap(nodesTo))
        node.expires = isIsolated ? Number.POSITIVE_INFINITY : brief;
    } else this.hasUncheckedKills ||= !isIsolated;
    if (ending === "timeout" && this.slowdown > slowdown) return { kind: "repeat" };
    // Something outside may have failed for a moment, and mended before the control.
    const needsRepeat = !isIsolated && ending !== "timeout" && !this.proven.has(failed);
    const isIntermittent =
      needsRepeat && (await this.runner.run(worker, step)).failed === undefined;
    if (isIntermittent && !this.reliable.has(failed)) throw new UnreliableTest(failed, false);
    if (needsRepeat && !isIntermittent) this.proven.add(failed);
    return { kind: "confirmed", isIntermittent };
  }

  /** Runs the whole suite with no mutant in a new process, and throws unless it passes. */
  async checkSuite(worker: Worker): Promise<void> {
    const step: Step = { purpose: "suite", mutants: [], start: NEW_PROCESS };
    const { failed } = await this.control(worker, step);
    if (failed !== undefined) throw new UnreliableTest(failed, true);
    this.hasUncheckedKills = false;
  }

  /** Goes on through the quick tests after a killer, which may be the next mutants' killers. */
  private widened(step: Step, killer: number): Step | undefined {
    const first = step.tests?.[0] ?? killer;
    const end = Math.max(killer, this.timeline.lastWithin(killer + 1, FILLER_SECONDS));
    return step.purpose === "import" ? undefined : { ...step, tests: range(first, end) };
  }

  /** The nodes of a run as far as the test at `last`. Each stands for a shorter run that begins alike. */
  private nodesTo(step: Step, last: number | undefined, isLikeStream: boolean): Passed[] {
    const { start, tests = [-1], isDirect = false } = step;
    const before = isLikeStream
      ? []
      : tests.filter((position) => position < (last ?? position + 1));
    const from = isLikeStream && start >= 0 ? Number.POSITIVE_INFINITY : start;
    let node = childOf(childOf(this.passed, Number(isDirect)), from);
    return [...before, start === NEW_PROCESS ? -1 : (last ?? -1)].map((key) => {
      node = childOf(node, key);
      return node;
    });
  }

  private async control(worker: Worker, step: Step, last?: number): Promise<Outcome> {
    const outcome = await this.runner.control(worker, step, last);
    this.pool.profile.addWork("controls", outcome.seconds);
    return this.widenIfSlow(outcome, step, last) ? this.control(worker, step, last) : outcome;
  }

  /** A run that fails in a fork every time is at fault itself. Otherwise its test is. */
  private async unfit(
    worker: Worker,
    step: Step,
    control: Outcome,
    last?: number,
  ): Promise<Finding> {
    const failed = control.failed ?? "";
    const position = this.timeline.positionOf(failed);
    const hasSkipped = skipsBefore(step, position ?? Number.POSITIVE_INFINITY);
    const isOwnFault =
      step.start !== NEW_PROCESS &&
      (hasSkipped ||
        control.wasIdle ||
        (await this.control(worker, step, last)).failed !== undefined);
    if (!isOwnFault) throw new UnreliableTest(failed, true);
    return { kind: "unfit", position, wasIdle: control.wasIdle };
  }

  /** Widens the limits if the tests are now much slower than they were. True if that ended this run. */
  private widenIfSlow(control: Outcome, { start }: Step, last: number | undefined): boolean {
    const collection = start < 0 ? this.suite.collectSeconds : 0;
    const until = start === NEW_PROCESS ? undefined : last;
    const usual = collection + this.timeline.seconds(Math.max(0, start) >> 1, until);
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
