import { firstIndex } from "../../model/collections.js";
import { type Suite, type Test, TRANSACTION, testFamily } from "../../model/suite.js";
import type { Goal, ReplyOf } from "../execute/protocol.js";

/** The start of a run that is no fork. */
export const NEW_PROCESS = Number.NEGATIVE_INFINITY;

/**
 * The suite's tests by their positions, and the places where a run can start, as rising numbers.
 * A negative start lies before a source is first opened. The test at position P has the start 2P,
 * and 2P + 1 once its shared fixtures are set up.
 */
export class Timeline {
  readonly tests: readonly Test[];
  private readonly opened: readonly string[];
  private unforkableFrom = TRANSACTION;
  private readonly elapsed = [0];
  private readonly elapsedDirectly = [0];
  private readonly positions = new Map<string, number>();

  constructor({ tests, opened }: Pick<Suite, "tests" | "opened">) {
    [this.tests, this.opened] = [tests, opened];
    for (const [position, { id, seconds, directSeconds = seconds }] of tests.entries()) {
      this.elapsed.push((this.elapsed[position] ?? 0) + seconds);
      this.elapsedDirectly.push((this.elapsedDirectly[position] ?? 0) + directSeconds);
      // An id that differs on each collection stands for the last case of its function.
      this.positions.set(testFamily(id), position).set(id, position);
    }
  }

  positionOf(test: string): number | undefined {
    return this.positions.get(test) ?? this.positions.get(testFamily(test));
  }

  /** From the start of one test to the end of another. */
  seconds(first: number, last = this.tests.length - 1): number {
    return (this.elapsed[last + 1] ?? 0) - (this.elapsed[first] ?? 0);
  }

  /** The last test that a fork finishes in this time from the start of another, calling directly. */
  lastWithin(first: number, seconds: number): number {
    const end = (this.elapsedDirectly[first] ?? 0) + seconds;
    return firstIndex(this.elapsedDirectly, (each) => each > end) - 2;
  }

  startOf(position: number, isBeforeSetUp: boolean): number {
    return 2 * position + Number(!isBeforeSetUp && Boolean(this.tests[position]?.setUps));
  }

  private heldAt(start: number): number {
    return this.tests[start >> 1]?.holds?.[start % 2] ?? 0;
  }

  /** The last start, up to this one, at which a fork loses nothing that it needs. A teardown needs every thread. */
  forkableStart(start: number, tearsDown: boolean): number {
    let found = start;
    while (found >= 0 && this.heldAt(found) >= (tearsDown ? 1 : this.unforkableFrom))
      found = found % 2 === 1 ? found - 1 : this.startOf((found >> 1) - 1, false);
    return found;
  }

  /** Whether the tests or their fixtures have started threads that are running at a start. */
  hasNewThreadsAt(start: number): boolean {
    return this.heldAt(start) > this.heldAt(0);
  }

  /** Notes that a fork has failed for want of the threads at a start. False if there are none. */
  needsThreadsAt(start: number): boolean {
    if (!this.hasNewThreadsAt(start)) return false;
    this.unforkableFrom = Math.min(this.unforkableFrom, this.heldAt(start));
    return true;
  }

  /** The last start at which a file has not been opened. */
  importOf(file: string): number {
    const index = this.opened.indexOf(file);
    return index < 0 ? 0 : index - this.opened.length;
  }

  goalOf(start: number): Goal {
    if (start < 0) return { files: this.opened.slice(start).slice(0, 1), test: 0 };
    const test = start >> 1;
    return { test, setUps: start % 2 === 1 ? this.tests[test]?.setUps : 0 };
  }

  startAt({ file, test, setUps }: ReplyOf<"stopped">): number {
    return file !== null && test < 0 ? this.importOf(file) : 2 * test + Number(setUps > 0);
  }
}
