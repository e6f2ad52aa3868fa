import { firstIndex } from "../../model/collections.js";
import { throwIfAborted } from "../../model/errors.js";
import type { Step } from "../plan/steps.js";
import { NEW_PROCESS } from "../plan/timeline.js";
import { allFinished, type Pool } from "./pool.js";
import type { Worker } from "./worker.js";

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

/** Has a pool's workers perform steps, and those that follow from them, until none is left. */
export async function takeSteps(
  pool: Pool,
  steps: readonly Step[],
  placeOf: (worker: Worker) => number,
  perform: (worker: Worker, step: Step) => Promise<Step[]>,
): Promise<void> {
  const [queue, running] = [new StepQueue(steps), new Set<Promise<unknown>>()];
  let hasFailed = false;
  const take = async (worker: Worker, step: Step) => {
    worker.task = step.mutants.length > 1 ? `${step.mutants.length} mutants` : step.mutants[0]?.id;
    try {
      for (const next of await perform(worker, step)) queue.add(next);
    } catch (error) {
      hasFailed = true;
      throw error;
    } finally {
      worker.task = undefined;
    }
  };
  const serve = async (index: number) => {
    while (!hasFailed && queue.size + running.size > 0) {
      throwIfAborted(pool.context.signal);
      // A worker's copy is made only once there is a step for it.
      const worker = queue.size > 0 ? pool.worker(index) : undefined;
      const step = worker && queue.take(placeOf(worker));
      if (!step) {
        await Promise.race(running).catch(() => {});
        continue;
      }
      const taking: Promise<void> = take(worker, step).finally(() => running.delete(taking));
      running.add(taking);
      await taking;
    }
  };
  await allFinished(pool.workerIndexes().map(serve));
}
