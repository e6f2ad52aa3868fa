// How a mutant is judged, as data. Nothing here runs a test. docs/architecture.md gives the reasons.
import { firstIndex, halves, inOrder, range } from "../../model/collections.js";
import type { Mutant } from "../../model/mutant.js";
import type { Files } from "../execute/outcome.js";
import type { Reach } from "./reach.js";
import { NEW_PROCESS, type Timeline } from "./timeline.js";

/** One run of tests with one or more mutants. */
export interface Step {
  /**
   * - `covering`: the mutant's covering tests, in their order.
   * - `own place`: a test that failed after others were skipped, in the state that those leave.
   * - `import`: a test that failed, with the mutant there from its file's import on.
   * - `every test`: what stands for the covering tests of a static mutant.
   * - `new tests`: earlier survivors' covering tests, those that they have not met, and the end of the run.
   * - `suite`: every test from the start on, and the end of the run.
   */
  purpose: "covering" | "own place" | "import" | "every test" | "new tests" | "suite";
  mutants: readonly Mutant[];
  /** For a change that is no patch to one source: the changed files, with no mutant. */
  files?: Files;
  /** Where its fork is made. See `Timeline`. */
  start: number;
  /** The positions of its tests. Absent for `suite`. */
  tests?: number[];
  /** The position of its first own test, if others come first because no fork can start there. */
  firstNeeded?: number;
  /** Plain tests are called directly, without the reporting of the test runner. */
  isDirect?: boolean;
  /** The mutant's earlier covering tests ran in another fork. */
  isResumed?: boolean;
}

/** Stands for a killer's position when a test file cannot be imported. */
export const COLLECTION = -1;

/** What follows a step: more steps, or the same fate for all its mutants. */
export type Sequel = Step[] | "killed" | "survived" | "passed its tests";

/**
 * A failure with no test skipped before it needs no second fork and no control, which take about
 * this long together. So for this time the tests between the covering ones run too.
 */
export const FILLER_SECONDS = 0.02;

/** Whether a step goes on to the suite's own end, where a hook or a teardown can still fail. */
export const runsToEnd = ({ purpose }: Step) => purpose === "suite" || purpose === "new tests";

/** Whether a step has left out any test before the one at a position. */
export function skipsBefore({ tests, start }: Step, position: number): boolean {
  if (!tests) return false;
  const first = start < 0 ? 0 : (tests[0] ?? 0);
  return firstIndex(tests, (each) => each >= position) < position - first;
}

export class Planner {
  /** Tests that fail in a fork with no mutant. */
  private readonly unforkable = new Set<number>();
  /** Absent if calling tests directly would save too little to make up for a second run. */
  private readonly everyTest: number[] | undefined;
  /** The mutants of one statement share their lists of tests. */
  private readonly filled = new WeakMap<number[], number[]>();

  constructor(
    private readonly timeline: Timeline,
    private readonly reachOf: (mutant: Mutant) => Reach,
  ) {
    const last = timeline.tests.length - 1;
    const isQuicker = timeline.lastWithin(0, timeline.seconds(0) / 2) === last;
    this.everyTest = isQuicker ? range(0, last) : undefined;
  }

  /** Absent if no test runs the mutant. */
  first(mutant: Mutant): Step | undefined {
    const { moment, positions } = this.reachOf(mutant);
    if (moment === "child") return this.inNewProcess([mutant]);
    if (positions.length > 0) return this.covering(mutant, positions);
    return moment === "never" ? undefined : this.undecided([mutant]);
  }

  inNewProcess(mutants: readonly Mutant[]): Step {
    return { purpose: "suite", mutants, start: NEW_PROCESS };
  }

  /** The latest start at which the mutants can be put in with no test before it noticing. */
  private suiteStart(mutants: readonly Mutant[]): number {
    const starts = mutants.map((mutant) => {
      const { moment, positions, isShared, isReadAtImport, readers } = this.reachOf(mutant);
      if (moment === "import" || isReadAtImport) return this.timeline.importOf(mutant.file);
      const first = Math.min(
        positions[0] ?? this.timeline.tests.length - 1,
        ...readers.slice(0, 1),
      );
      return this.timeline.startOf(first, isShared || readers.length > 0);
    });
    const earliest = starts.reduce((a, b) => Math.min(a, b));
    return earliest < 0 ? this.importOf(mutants) : earliest;
  }

  private importOf(mutants: readonly Mutant[]): number {
    return mutants.reduce((start, { file }) => Math.min(start, this.timeline.importOf(file)), 0);
  }

  suite(mutants: readonly Mutant[], start = this.suiteStart(mutants)): Step {
    return { purpose: "suite", mutants, start };
  }

  /** For earlier survivors that none of the `others` runs. */
  newTests(mutants: readonly Mutant[], others: number[]): Step {
    const whole = this.suite(mutants);
    if (whole.start < 0) return whole;
    const own = mutants.map(this.reachOf).flatMap(({ positions, readers }) => [positions, readers]);
    const tests = inOrder(others, ...own).filter((position) => position >= whole.start >> 1);
    return { ...whole, purpose: "new tests", tests };
  }

  private covering(mutant: Mutant, positions: number[]): Step {
    const start = this.timeline.startOf(positions[0] ?? 0, this.reachOf(mutant).isShared);
    const tests = this.filled.get(positions) ?? this.withFillers(positions);
    this.filled.set(positions, tests);
    return { purpose: "covering", mutants: [mutant], start, tests, isDirect: true };
  }

  private withFillers(positions: number[], seconds = FILLER_SECONDS): number[] {
    const [first = 0] = positions;
    const end = this.timeline.lastWithin(first, seconds) + 1;
    const count = Math.max(
      1,
      firstIndex(positions, (position) => position > end),
    );
    return [...range(first, positions[count - 1] ?? first), ...positions.slice(count)];
  }

  /** For a mutant that its covering tests have not decided. A static one may act on any test. */
  private undecided(mutants: readonly Mutant[]): Step {
    const [mutant] = mutants;
    if (!mutant || !this.everyTest || this.reachOf(mutant).moment !== "import")
      return this.suite(mutants);
    const start = this.timeline.importOf(mutant.file);
    return { purpose: "every test", mutants, start, tests: this.everyTest, isDirect: true };
  }

  /** `reached` is the last test that ran, if the run was cut short. */
  afterPass(step: Step, reached = Number.POSITIVE_INFINITY): Sequel {
    const { purpose, mutants, tests = [] } = step;
    const [mutant] = mutants;
    if (runsToEnd(step)) return "survived";
    if (purpose === "every test") return "passed its tests";
    if (purpose !== "covering" || !mutant) return [this.undecided(mutants)];
    const { moment, positions } = this.reachOf(mutant);
    // A static mutant has not yet had its effect on the import.
    if (moment === "import" || reached < (step.firstNeeded ?? tests[0] ?? 0))
      return [this.undecided(mutants)];
    const rest = positions.filter((position) => position > reached);
    return rest.length > 0
      ? [{ ...this.covering(mutant, rest), isResumed: true }]
      : "passed its tests";
  }

  /** The step has failed, and has passed with no mutant. `killer` is absent if no test or file failed. */
  afterFailure(step: Step, killer: number | undefined): Sequel {
    const { purpose, mutants, start } = step;
    const [mutant, other] = mutants;
    if (other) return this.divided(step, killer);
    if (!mutant || purpose === "suite" || purpose === "every test") return "killed";
    // Any other failure may come from the choice of tests, as when all of them skip themselves.
    if (purpose === "import")
      return killer === step.tests?.at(-1) || killer === COLLECTION
        ? "killed"
        : [this.undecided(mutants)];
    if (killer === undefined || killer === COLLECTION || step.isResumed)
      return [this.suite(mutants)];
    if (start < 0) return "killed";
    const { moment, positions, isShared, isReadAtImport, readers } = this.reachOf(mutant);
    if (skipsBefore(step, killer)) {
      const own = Math.max(start, this.timeline.startOf(killer, isShared));
      return [
        { purpose: "own place", mutants, start: own, tests: [killer], isDirect: step.isDirect },
      ];
    }
    const needsImport = moment === "import" || isReadAtImport || readers.includes(killer);
    if (!needsImport) return "killed";
    const tests = [...positions.filter((position) => position < killer), killer];
    return [
      {
        purpose: "import",
        mutants,
        start: this.timeline.importOf(mutant.file),
        tests,
        isDirect: step.isDirect,
      },
    ];
  }

  /** The mutants that the failed test runs are kept apart, since they may fail only together. */
  private divided({ mutants, start }: Step, killer = -1): Step[] {
    const suspects = mutants.filter((mutant) => this.reachOf(mutant).positions.includes(killer));
    const apart = new Set(suspects.filter((_, index) => index % 2 === 0));
    const parts =
      apart.size > 0 ? [[...apart], mutants.filter((each) => !apart.has(each))] : halves(mutants);
    return parts.map((part) => this.suite(part, start));
  }

  /** The step has failed with no mutant too, at the test at `position` if that is known. */
  afterFailedControl(step: Step, position: number | undefined): Step {
    const hasSkipped =
      position === undefined ? step.purpose === "new tests" : skipsBefore(step, position);
    if (hasSkipped) return this.undecided(step.mutants);
    if (step.isDirect) return { ...step, isDirect: false };
    // Some of the set-up that came before the fork may not work in one.
    const before = this.timeline.startOf(step.tests?.[0] ?? 0, true);
    if (step.tests && before < step.start) return { ...step, start: before };
    if (position !== undefined && step.start >= 0) this.unforkable.add(position);
    const avoiding = this.avoidingUnforkable(step);
    return avoiding === step ? this.earlier(step) : avoiding;
  }

  /** The next slower way, for a step that no fork at its start can run. */
  earlier({ mutants, start }: Step): Step {
    const beforeImport = this.importOf(mutants);
    return beforeImport < start ? this.suite(mutants, beforeImport) : this.inNewProcess(mutants);
  }

  /** The step from an earlier start, with the tests between. */
  private from(start: number, step: Step): Step {
    if (!step.tests) return { ...step, start };
    const [first = 0] = step.tests;
    // After a skipped test, a kill would need a second fork, which runs these earlier tests again.
    const own = this.withFillers(step.tests, this.timeline.seconds(start >> 1, first));
    const tests = [...range(start >> 1, first - 1), ...own];
    return { ...step, start, tests, firstNeeded: step.firstNeeded ?? first };
  }

  /** The step without the starts and the tests that are known to fail in a fork, or a slower one. */
  avoidingUnforkable(step: Step): Step {
    const { start, tests, mutants } = step;
    const forkable = this.timeline.forkableStart(start, runsToEnd(step));
    if (forkable < start) return forkable < 0 ? this.earlier(step) : this.from(forkable, step);
    const isRun = (at: number) => tests?.includes(at) ?? this.timeline.startOf(at, false) >= start;
    const met = start < 0 ? [] : [...this.unforkable].filter(isRun);
    if (met.length === 0) return step;
    const isNeeded = (at: number) =>
      mutants.some((each) => this.reachOf(each).positions.includes(at));
    if (step.purpose !== "covering" || met.some(isNeeded)) return this.earlier(step);
    return { ...step, tests: tests?.filter((at) => !met.includes(at)) };
  }
}
