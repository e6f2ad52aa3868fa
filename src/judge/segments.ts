import { firstIndex } from "../model/collections.js";
import type { Mutant } from "../model/mutant.js";
import { fromTest, stopBeforeTest } from "./attempts.js";
import { type BusyStops, isBusy, mayBeTheFork } from "./busy-stops.js";
import type { Attempt } from "./controls.js";
import { swapFor } from "./mutation.js";
import type { Outcome } from "./outcome.js";
import { filesOf, type Parts, reachOf } from "./parts.js";
import { TraceBuilder } from "./trace.js";
import { guardNote } from "./verdicts.js";
import type { Worker } from "./worker.js";

/** Neighbouring tests that reach a mutant, from the one at `position` on. They share one fork. */
export interface Segment {
  mutant: Mutant;
  position: number;
  /** From the mutant's earlier segments. */
  trace?: TraceBuilder;
  note?: string;
  /** It has used state that the digests miss. */
  isOpen?: boolean;
  /** It has to have forks of its own. */
  isAlone?: boolean;
  /** It has kept a batch waiting, and would do the same to the shortcut. */
  hasHung?: boolean;
  /** It acts at import too, so a test that fails in a batch is only its likely killer. */
  isProbe?: boolean;
  /** Set if it shares a fork: the tests that it meets there. */
  tests?: number[];
}

/** The mutant's next segment, or what has become of it. */
export type Sequel = Segment | "recorded" | "unforkable";

const REPLAYED = { tests: 10, searched: 1000, seconds: 0.05 };

/** Judges a mutant in forks that are made just before the tests that reach it. */
export class Segments {
  /** By segment, the state that it leaves with no mutant. */
  private readonly states = new Map<string, string>();

  constructor(
    private readonly parts: Parts,
    private readonly busyStops: BusyStops,
  ) {}

  async run(worker: Worker, segment: Segment): Promise<Sequel> {
    const outcome = await this.outcomeOf(worker, segment).catch((error) =>
      this.busyStops.blame(worker, error),
    );
    if (!outcome) return "unforkable";
    const { baseline, verdicts } = this.parts;
    const { mutant, position } = segment;
    const reach = reachOf(this.parts, mutant);
    const trace = (segment.trace ?? new TraceBuilder(baseline.modules)).add(outcome);
    const { failed, reached = Number.POSITIVE_INFINITY } = outcome;
    const [isPartial, isToTheEnd] = [
      position !== reach.positions[0],
      outcome.reached === undefined,
    ];
    if (failed !== undefined || (isToTheEnd && !isPartial)) {
      verdicts.recordRun(mutant, reach, {
        outcome,
        runner: "fast",
        trace,
        from: position,
        isPartial,
      });
      return "recorded";
    }
    const note = segment.note ?? guardNote(outcome);
    const isOpen = segment.isOpen || !outcome.isContained || !this.parts.pool.hasIndependentTests;
    const next = reach.positions[firstIndex(reach.positions, (each) => each > reached)];
    if (next !== undefined) return { ...segment, position: next, trace, note, isOpen };
    const method = isToTheEnd ? "whole suite" : "selected tests";
    verdicts.addCandidate(mutant, { method, note, isContained: !isOpen }, trace);
    return "recorded";
  }

  /** A segment that leaves an unusual state runs on to the suite's end. Absent if no fork can tell. */
  private async outcomeOf(worker: Worker, { mutant, position, hasHung }: Segment) {
    const { baseline, timeline, sources, controls } = this.parts;
    const { positions, isShared, inSignature } = reachOf(this.parts, mutant);
    const stop = await stopBeforeTest(worker, position);
    const sharesResources = baseline.suite.usesServices || isBusy(stop);
    if (!this.busyStops.allows(stop)) return undefined;
    const done = firstIndex(positions, (each) => each >= position);
    const replay = sharesResources ? [] : this.quickOnes(positions, done);
    const swap = swapFor(mutant, sources.get(mutant.file), worker.copy.root, inSignature);
    const trial = { swap, sharesResources, replay, repeat: true, trace: true };
    const upTo = (until?: number) =>
      fromTest(
        position,
        { ...trial, until, mayUseShortcut: !hasHung },
        filesOf(this.parts, mutant),
      );

    // What a shared fixture has made with the mutant may lie anywhere.
    const short = isShared ? undefined : upTo(timeline.endOfSegment(positions, done));
    let outcome = short && (await controls.confirm(worker, short));
    if (!short || !outcome || (outcome.state && !(await this.isUsual(worker, short, outcome)))) {
      if (sharesResources) return undefined; // The end of the suite would tear them down.
      outcome = await controls.confirm(worker, upTo());
    }
    const passesAfterReplay = outcome.repeats === false && replay.length > 0;
    return outcome.refused || passesAfterReplay || mayBeTheFork(outcome, stop)
      ? undefined
      : outcome;
  }

  /** Of the first `count` positions, the last few whose tests are quick. */
  private quickOnes(positions: number[], count: number): number[] {
    const { timeline } = this.parts;
    return positions
      .slice(Math.max(0, count - REPLAYED.searched), count)
      .filter((at) => timeline.seconds(at, at) < REPLAYED.seconds)
      .slice(-REPLAYED.tests);
  }

  /** Whether a segment has left the state, and the files, that it leaves with no mutant. */
  private async isUsual(worker: Worker, attempt: Attempt, outcome: Outcome): Promise<boolean> {
    const key = `${attempt.start} ${outcome.reached}`;
    const stateOf = ({ state, files }: Outcome) => `${state} ${files}`;
    if (this.states.get(key) === stateOf(outcome)) return true;
    // A state may hold addresses, which mean something only in the stream that they come from.
    const own = `${key} ${worker.copy.root}`;
    if (!this.states.has(own)) {
      const usual = stateOf(await this.parts.controls.control(worker, attempt, outcome.reached));
      this.states.set(key, usual).set(own, usual);
    }
    return this.states.get(own) === stateOf(outcome);
  }
}
