import { firstIndex } from "../model/collections.js";
import type { Step } from "./steps.js";
import { NEW_PROCESS } from "./timeline.js";

/** The steps that wait for a worker, by their starts. Those at one start leave as they came. */
export class StepQueue {
  /** The latest start comes first, so that most steps are taken from the end. */
  private readonly steps: Step[];

  constructor(steps: readonly Step[]) {
    this.steps = steps.toSorted((a, b) => Math.sign(a.start - b.start) || 0).reverse();
  }

  get size(): number {
    return this.steps.length;
  }

  add(step: Step): void {
    const place = firstIndex(this.steps, ({ start }) => start <= step.start);
    this.steps.splice(place, 0, step);
  }

  /**
   * The next step for a stream that is at `place`. It goes back only when nothing lies ahead, and
   * a new process comes last, since that ends the stream.
   */
  take(place: number): Step | undefined {
    const ahead = firstIndex(this.steps, ({ start }) => start < place || start === NEW_PROCESS);
    const forks = firstIndex(this.steps, ({ start }) => start === NEW_PROCESS);
    return this.steps.splice((ahead || forks || this.steps.length) - 1, 1)[0];
  }
}
