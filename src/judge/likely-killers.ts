import { isDeepStrictEqual } from "node:util";
import { groupBy, unique } from "../model/collections.js";
import type { Mutant } from "../model/mutant.js";
import { isIndependent, testFamily } from "../model/suite.js";
import { stopBeforeFiles } from "./attempts.js";
import type { Baseline } from "./baseline.js";
import { mayBeTheFork } from "./busy-stops.js";
import type { Files, Outcome } from "./outcome.js";
import type { Trial } from "./protocol.js";
import type { Reach } from "./reach.js";
import type { Timeline } from "./timeline.js";
import type { Worker } from "./worker.js";

/** Each test function that is tried costs the naming of all its cases. */
const MOST_TRIED = { functions: 5, casesOfEach: 16 };
/** A suite that collects and gets to a killer sooner than this is simply run. */
const LEAST_SAVING_SECONDS = 0.1;
/** With more tests than this that have to run before a killer, the suite is simply run. */
const MOST_PREDECESSORS = 30;

/**
 * Spares a mutant that acts at import the collection of the whole suite, by first trying the tests
 * that are likely to kill it. The earlier tests that may leave something for them run too.
 */
export class LikelyKillers {
  private readonly kills = new Map<string, Map<string, number>>();
  private readonly verified = new Map<string, boolean>();
  /** Making the tests that are left out has an effect on the state. */
  private needsAllCollected = false;
  private readonly expected = new Map<Mutant, string>();
  /** The positions of the tests that leave any state for later ones. */
  private readonly changing: number[];

  constructor(
    private readonly baseline: Baseline,
    private readonly timeline: Timeline,
  ) {
    const { tests } = baseline.suite;
    this.changing = tests.flatMap(({ stateChange, opaque }, at) =>
      stateChange || opaque ? at : [],
    );
  }

  /** Nearest first. */
  private placesOf({ file, line, function: name }: Mutant): string[] {
    return [`${file}:${line}`, `${file}:${name}`];
  }

  private isWorthTrying(test: string): boolean {
    const position = this.timeline.positionOf(test);
    if (position === undefined || !test.includes("::")) return false;
    const saving = this.baseline.suite.collectSeconds + this.timeline.seconds(0, position);
    const isInReach = position <= (this.changing[MOST_PREDECESSORS] ?? position);
    return isInReach && saving >= LEAST_SAVING_SECONDS;
  }

  /** The test has failed with this mutant in a batch, where those before it left nothing behind. */
  expect(mutant: Mutant, killer: string): void {
    if (this.isWorthTrying(killer)) this.expected.set(mutant, killer);
  }

  add(mutant: Mutant, killer: string): void {
    if (!this.isWorthTrying(killer)) return;
    for (const place of this.placesOf(mutant)) {
      const counts = this.kills.get(place) ?? new Map<string, number>();
      this.kills.set(place, counts.set(killer, (counts.get(killer) ?? 0) + 1));
    }
  }

  private ofNeighbours(mutant: Mutant, { covering }: Reach): string[] {
    const byCount = (place: string) =>
      [...(this.kills.get(place) ?? [])].sort((a, b) => b[1] - a[1]).map(([test]) => test);
    // A test that runs the mutated code again may meet what earlier tests left in a library.
    const likely = [...new Set(this.placesOf(mutant).flatMap(byCount))].filter(
      (test) => !covering.some((each) => each.id === test && !isIndependent(each)),
    );
    return [...groupBy(likely, testFamily).values()]
      .slice(0, MOST_TRIED.functions)
      .flatMap((cases) => cases.slice(0, MOST_TRIED.casesOfEach));
  }

  /** Sorted, so that many mutants share one check of the same tests. */
  private choose(mutant: Mutant, reach: Reach): string[] {
    const expected = this.expected.get(mutant);
    const likely = expected ? [expected] : this.ofNeighbours(mutant, reach);
    const last = Math.max(...likely.map((test) => this.timeline.positionOf(test) ?? 0));
    const { tests } = this.baseline.suite;
    const mayLeaveState = (at: number) => !(expected && tests[at] && isIndependent(tests[at]));
    const before = unique([...this.changing, ...reach.positions.filter(mayLeaveState)]).filter(
      (at) => at < last,
    );
    if (before.length > MOST_PREDECESSORS) return [];
    return unique([...likely, ...before.flatMap((at) => tests[at]?.id ?? [])]).sort();
  }

  /** Whether these tests pass by themselves, and find the state that the whole collection gives. */
  private async standAlone(worker: Worker, trial: Trial): Promise<boolean> {
    const { failed, values } = await worker.fork({ ...trial, values: true });
    this.needsAllCollected = [...this.baseline.modules].some(
      ([path, module]) => values && !isDeepStrictEqual(values[path] ?? {}, module.values),
    );
    return failed === undefined && !this.needsAllCollected;
  }

  /** The run that killed the mutant, if a likely killer has failed on it twice. */
  async kill(
    worker: Worker,
    mutant: Mutant,
    reach: Reach,
    files: Files,
  ): Promise<Outcome | undefined> {
    const only = this.needsAllCollected ? [] : this.choose(mutant, reach);
    const key = only.join("\n");
    if (only.length === 0 || this.verified.get(key) === false) return undefined;
    if (!(await stopBeforeFiles(worker, [mutant.file]))) return undefined;
    const trial = { only, importsAll: true, until: only.length - 1 };
    const outcome = await worker.fork({ ...trial, repeat: true, trace: true }, { files });
    const { failed, ending, repeats } = outcome;
    const isExpected = failed && failed === this.expected.get(mutant) && ending !== "timeout";
    if (!(repeats ?? isExpected) && ending !== "collection") return undefined;
    const isSound = this.verified.get(key) ?? (await this.standAlone(worker, trial));
    this.verified.set(key, isSound);
    return isSound && !(worker.stop && mayBeTheFork(outcome, worker.stop)) ? outcome : undefined;
  }
}
