import { firstIndex } from "../model/collections.js";
import { throwIfAborted } from "../model/errors.js";
import { allFinished, type Pool } from "./pool.js";
import type { Worker } from "./worker.js";

/** Work that needs a stream at some place. Negative positions lie before collection ends. */
export interface Step {
  position: number;
}

/** Steps by position. Those at one position leave in the order in which they came. */
export class StepQueue<T extends Step> {
  /** Highest position first, so that most are taken from the end. */
  private readonly steps: T[];

  constructor(steps: readonly T[]) {
    this.steps = steps.toSorted((a, b) => a.position - b.position).reverse();
  }

  /** How many steps lie at or after a position. */
  private countFrom(position: number): number {
    return firstIndex(this.steps, (step) => step.position < position);
  }

  add(step: T): void {
    this.steps.splice(this.countFrom(step.position + 1), 0, step);
  }

  /** The first step at or after a position. */
  take(position: number): T | undefined {
    const count = this.countFrom(position);
    return count === 0 ? undefined : this.steps.splice(count - 1, 1)[0];
  }

  /** The next steps at this very position, for as long as they fit. */
  takeWhile(position: number, fits: (step: T) => boolean): T[] {
    const end = this.countFrom(position);
    let start = end;
    for (let step = this.steps[start - 1]; step?.position === position && fits(step); )
      step = this.steps[--start - 1];
    return this.steps.splice(start, end - start).reverse();
  }
}

/**
 * Takes every worker forward through the suite, once. `perform` may take further steps at its
 * position, and return steps that lie no earlier, which its own worker can always still take.
 */
export async function walk<T extends Step>(
  pool: Pool,
  steps: readonly T[],
  perform: (worker: Worker, step: T, queue: StepQueue<T>) => Promise<T[]>,
): Promise<void> {
  const queue = new StepQueue(steps);
  const running = new Set<Promise<unknown>>();
  let hasFailed = false;
  const serve = async (worker: Worker) => {
    for (let position = Number.NEGATIVE_INFINITY; !hasFailed; ) {
      throwIfAborted(pool.context.signal);
      const step = queue.take(position);
      if (!step && running.size === 0) return;
      if (!step) {
        await Promise.race(running);
        continue;
      }
      position = step.position;
      const work = perform(worker, step, queue).then((sequels) => {
        for (const sequel of sequels) queue.add(sequel);
      });
      const settled = work
        .catch(() => {
          hasFailed = true;
        })
        .finally(() => running.delete(settled));
      running.add(settled);
      await settled;
      await work;
    }
  };
  const workers = pool.workers(steps.length);
  const hasLead = workers[0]?.hasStream && steps.every(({ position }) => position >= 0);
  const leading = workers.filter(({ hasStream }) => hasStream || !hasLead);
  const served = allFinished(leading.map(serve));
  // A step must not wait for one worker's collection while another could take it.
  const join = async (worker: Worker) => {
    if (await Promise.race([worker.startStream(), served.then(() => false)])) await serve(worker);
  };
  await allFinished<unknown>([served, ...workers.slice(leading.length).map(join)]);
}
