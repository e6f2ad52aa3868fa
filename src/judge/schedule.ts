import { compareText } from "../model/collections.js";
import { digest } from "../model/digest.js";
import { throwIfAborted } from "../model/errors.js";
import { isDetected, type JudgedMutant, type Mutant, type Verdict } from "../model/mutant.js";
import { typableId } from "../model/mutant-names.js";
import { unusedFile } from "../model/suite.js";
import { listed } from "../model/wording.js";
import { Sources } from "../store/sources.js";
import type { Store } from "../store/store.js";
import type { Established } from "./baseline.js";
import { Controls, Unsteady } from "./controls.js";
import { Judge } from "./judge.js";
import { mutatedFile } from "./mutation.js";
import { allFinished, type Pool } from "./pool.js";
import { Coverage } from "./reach.js";
import type { Worker } from "./worker.js";

const SAMPLE = { onePer: 1000, least: 1, most: 5, widening: 10 };

/** Judges mutants on all workers, and stores each verdict as it arrives. */
export class Schedule {
  private readonly verdicts = new Map<Mutant, Verdict>();
  private readonly sources: Sources;
  private readonly controls: Controls;
  private readonly judge: Judge;

  constructor(
    private readonly pool: Pool,
    private readonly store: Store,
    private readonly baseline: Established,
    /** Their earlier killers are tried first. */
    earlier: readonly JudgedMutant[],
  ) {
    const coverage = new Coverage(
      baseline.suite,
      (path) => baseline.uses.get(path) ?? unusedFile(),
    );
    this.sources = new Sources(store.sources);
    this.controls = new Controls(pool, baseline.suite, baseline.diagnosis.steady);
    this.judge = new Judge(pool, coverage, this.sources, this.controls);
    for (const mutant of earlier) {
      if (mutant.verdict?.killedBy) this.judge.killers.add(mutant, mutant.verdict.killedBy);
    }
  }

  async run(mutants: readonly Mutant[], withoutShortcut: boolean): Promise<void> {
    // Those that need a new import go last: by then the likely killers are known.
    const atImport = new Set(
      mutants.filter((mutant) => this.judge.reachOf(mutant).moment === "import"),
    );
    let queue = [...mutants.filter((mutant) => !atImport.has(mutant)), ...atImport];
    for (const mutant of queue) this.verdicts.delete(mutant);
    while (queue.length > 0) {
      try {
        await this.inParallel(queue, async (worker, mutant) => {
          this.record(mutant, await this.judge.decide(worker, mutant, withoutShortcut));
          const total = Math.max(mutants.length, this.verdicts.size);
          this.pool.context.onProgress?.({
            stage: "Judging mutants",
            done: this.verdicts.size,
            total,
          });
        });
        queue = [];
        await this.checkStillGreen(withoutShortcut);
      } catch (error) {
        if (!(error instanceof Unsteady)) throw error;
        queue = [
          ...queue.filter((mutant) => !this.verdicts.has(mutant)),
          ...(await this.recover(error)),
        ];
      }
    }
  }

  private record(mutant: Mutant, verdict: Verdict): void {
    this.verdicts.set(mutant, verdict);
    this.store.mutants.record(mutant.fingerprint, verdict);
  }

  private async inParallel(
    mutants: readonly Mutant[],
    work: (worker: Worker, mutant: Mutant) => Promise<void>,
  ): Promise<void> {
    let next = 0;
    const serve = async (worker: Worker) => {
      try {
        for (let mutant = mutants[next++]; mutant; mutant = mutants[next++]) {
          throwIfAborted(this.pool.context.signal);
          await work(worker, mutant);
        }
      } finally {
        next = mutants.length;
      }
    };
    await allFinished(this.pool.workers(mutants.length).map(serve));
  }

  private async checkStillGreen(withoutShortcut: boolean): Promise<void> {
    if (!this.controls.hasReliedOnMemory) return;
    const worker = this.pool.worker();
    const { failed } = await this.controls.control(
      worker,
      { level: withoutShortcut ? "process" : worker.level, trial: {} },
      true,
    );
    if (failed !== undefined) throw new Unsteady(failed, true);
    this.controls.hasReliedOnMemory = false;
  }

  /** Withdraws the kills that an unsteady test may have made, and returns their mutants. */
  private async recover({ test, seenFailing }: Unsteady): Promise<Mutant[]> {
    const withdraw = (isAffected: (verdict: Verdict) => boolean) => {
      const affected = [...this.verdicts]
        .filter(([, verdict]) => isAffected(verdict))
        .map(([mutant]) => mutant);
      for (const mutant of affected) this.verdicts.delete(mutant);
      this.store.mutants.forget(affected);
      return affected;
    };
    const { jobs, level } = this.pool;
    const withdrawn = withdraw(
      ({ status, killedBy }) => isDetected(status) && (killedBy ?? "") === test,
    );
    await this.baseline.diagnosis.examine(test, seenFailing);
    this.controls.forget();
    const hasChanged = this.pool.jobs !== jobs || this.pool.level !== level;
    return [...withdrawn, ...withdraw(({ status }) => hasChanged && isDetected(status))];
  }

  /** The same mutants on every run: as many that were detected as were not. */
  private sample(each: number): Mutant[] {
    const byFork = [...this.verdicts].filter(
      ([, { runner, status }]) => runner === "fast" && status !== "timeout" && status !== "skipped",
    );
    const shuffled = byFork
      .map(([mutant, { status }]) => ({ mutant, status, key: digest(mutant.fingerprint) }))
      .sort((a, b) => compareText(a.key, b.key));
    return [true, false]
      .flatMap((wanted) =>
        shuffled.filter(({ status }) => isDetected(status) === wanted).slice(0, each),
      )
      .map(({ mutant }) => mutant);
  }

  private async disagreements(mutants: Mutant[]): Promise<Mutant[]> {
    const statusOf = (mutant: Mutant) => isDetected(this.verdicts.get(mutant)?.status ?? "pending");
    const before = new Map(mutants.map((mutant) => [mutant, statusOf(mutant)]));
    const suspects: Mutant[] = [];
    await this.inParallel(mutants, async (worker, mutant) => {
      const { failed } = await this.pool.run(
        worker,
        "process",
        {},
        { files: mutatedFile(mutant, this.sources.get(mutant.file)) },
      );
      if ((failed !== undefined) !== before.get(mutant)) suspects.push(mutant);
    });
    await this.run(suspects, true);
    return suspects.filter((mutant) => statusOf(mutant) !== before.get(mutant));
  }

  /** Checks a few verdicts in new processes. Each disagreement widens the check, in the end to all. */
  async checkSample(): Promise<void> {
    const { context } = this.pool;
    context.onProgress?.({ stage: "Checking a sample in new processes" });
    const size = Math.min(
      SAMPLE.most,
      Math.max(SAMPLE.least, Math.round(this.verdicts.size / SAMPLE.onePer)),
    );
    for (const [each, next] of [
      [size, "a wider sample"],
      [size * SAMPLE.widening, "every mutant"],
    ] as const) {
      const wrong = await this.disagreements(this.sample(each));
      if (wrong.length === 0) return;
      context.onNotice?.(
        `The fast runner disagreed with plain pytest on ${listed(wrong.map(({ id }) => typableId(id)))}. Plain pytest's verdict stands, and ${next} is being checked.`,
      );
    }
    await this.run(
      [...this.verdicts].filter(([, { runner }]) => runner === "fast").map(([mutant]) => mutant),
      true,
    );
  }
}
