import { type Test, testFamily } from "../model/suite.js";
import type { Outcome } from "./outcome.js";

/** Running through tests that took this long while traced costs less than a new fork and its control. */
const LONGEST_GAP_SECONDS = 0.08;

/** The suite's tests by their positions, and how long they take. */
export class Timeline {
  private readonly starts = [0];
  private readonly positions = new Map<string, number>();

  constructor(readonly tests: readonly Test[]) {
    for (const [position, { id, seconds }] of tests.entries()) {
      this.starts.push((this.starts[position] ?? 0) + seconds);
      // An id that differs on each collection stands for the last case of its function.
      this.positions.set(testFamily(id), position).set(id, position);
    }
  }

  positionOf(test: string): number | undefined {
    return this.positions.get(test) ?? this.positions.get(testFamily(test));
  }

  /** From the start of one test to the end of another. */
  seconds(first: number, last = this.tests.length - 1): number {
    return (this.starts[last + 1] ?? 0) - (this.starts[first] ?? 0);
  }

  /** How far a run must go to get past a failure. Absent if that is to the very end. */
  endOfFailure({ failed = "", ending }: Pick<Outcome, "failed" | "ending">): number | undefined {
    return ending === "collection" ? 0 : this.positionOf(failed);
  }

  /** The last of `positions`, from the one at `index` on, that one fork should run on to. */
  endOfSegment(positions: readonly number[], index = 0): number {
    let end = positions[index] ?? 0;
    for (let next = positions[++index]; next !== undefined; next = positions[++index]) {
      if (this.seconds(end + 1, next - 1) > LONGEST_GAP_SECONDS) break;
      end = next;
    }
    return end;
  }
}
