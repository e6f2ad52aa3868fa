import { z } from "zod";

const MOST_LISTED = 10;

const timesSchema = z.array(z.object({ name: z.string(), seconds: z.number() }));

export const profileSchema = z.object({
  stages: timesSchema.describe("Time on the clock. Some stages overlap."),
  workers: timesSchema.describe("The workers' time while judging, added up."),
  slowestMutants: timesSchema.describe("By the time of the runs that had no other mutant."),
  slowestTests: timesSchema.describe("By their time in the baseline."),
});
export type ProfileResult = z.infer<typeof profileSchema>;

function add(times: Map<string, number>, name: string, seconds: number): void {
  times.set(name, (times.get(name) ?? 0) + seconds);
}

async function timed<T>(times: Map<string, number>, name: string, work: () => Promise<T>) {
  const started = performance.now();
  add(times, name, 0);
  return work().finally(() => add(times, name, (performance.now() - started) / 1000));
}

const listOf = (times: Iterable<[string, number]>) =>
  [...times].map(([name, seconds]) => ({ name, seconds }));
const slowest = (times: Iterable<[string, number]>) =>
  listOf(times)
    .sort((a, b) => b.seconds - a.seconds)
    .slice(0, MOST_LISTED);

/** Where the time of a run goes. */
export class Profile {
  private readonly stages = new Map<string, number>();
  private readonly workers = new Map<string, number>();
  private readonly mutants = new Map<string, number>();

  stage<T>(name: string, work: () => Promise<T>): Promise<T> {
    return timed(this.stages, name, work);
  }

  work<T>(name: string, work: () => Promise<T>): Promise<T> {
    return timed(this.workers, name, work);
  }

  addWork(name: string, seconds: number, mutant?: string): void {
    add(this.workers, name, seconds);
    if (mutant !== undefined) add(this.mutants, mutant, seconds);
  }

  result(tests: readonly { id: string; seconds: number }[]): ProfileResult {
    return {
      stages: listOf(this.stages),
      workers: slowest(this.workers),
      slowestMutants: slowest(this.mutants),
      slowestTests: slowest(tests.map(({ id, seconds }) => [id, seconds])),
    };
  }
}
