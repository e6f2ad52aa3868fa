import type { Mutant } from "../model/mutant.js";
import { fromImport, inNewProcess, stopBeforeFiles } from "./attempts.js";
import { type BusyStops, isBusy, mayBeTheFork } from "./busy-stops.js";
import type { Attempt, Confirmed } from "./controls.js";
import type { LikelyKillers } from "./likely-killers.js";
import { filesOf, type Parts, reachOf } from "./parts.js";
import type { Trial } from "./protocol.js";
import { TraceBuilder } from "./trace.js";
import type { Worker } from "./worker.js";

/** Judges a mutant by the suite from its start, with the patch on the disk before it is imported. */
export class WholeRuns {
  constructor(
    private readonly parts: Parts,
    private readonly busyStops: BusyStops,
    private readonly killers: LikelyKillers,
  ) {}

  /** From a fork made before any of `before` is opened, if that can be done. */
  async attempt(
    worker: Worker,
    before: readonly string[],
    mutants: Mutant[],
    trial: Pick<Trial, "trace" | "only">,
  ): Promise<Attempt> {
    const { pool, baseline } = this.parts;
    const files = filesOf(this.parts, ...mutants);
    const isInChild = mutants.some((each) => reachOf(this.parts, each).moment === "child");
    const stop = pool.level !== "process" && !isInChild && (await stopBeforeFiles(worker, before));
    if (!stop || !this.busyStops.allows(stop)) return inNewProcess(files);
    const sharesResources = baseline.suite.usesServices || isBusy(stop);
    return fromImport(before, { ...trial, sharesResources }, files);
  }

  async run(worker: Worker, mutant: Mutant, before = [mutant.file]): Promise<undefined> {
    const { baseline, verdicts } = this.parts;
    const attempt = await this.attempt(worker, before, [mutant], { trace: true });
    const reach = reachOf(this.parts, mutant);
    const mayGuess = attempt.isIsolated && reach.moment === "import";
    const kill =
      mayGuess && (await this.killers.kill(worker, mutant, reach, filesOf(this.parts, mutant)));
    const outcome = kill
      ? { ...kill, isIntermittent: false }
      : await this.confirm(worker, mutant, attempt);
    if (outcome.failed && outcome.ending !== "timeout") this.killers.add(mutant, outcome.failed);
    const trace = new TraceBuilder(baseline.modules).add(outcome);
    verdicts.recordRun(mutant, reach, { outcome, runner: "fast", trace, isPartial: Boolean(kill) });
  }

  private async confirm(worker: Worker, mutant: Mutant, attempt: Attempt): Promise<Confirmed> {
    const { controls, verdicts } = this.parts;
    const hasPassedBefore = verdicts.candidates.has(mutant);
    const outcome = await controls
      .confirm(worker, attempt, hasPassedBefore)
      .catch((error) => this.busyStops.blame(worker, error));
    if (outcome && !(attempt.isFork && worker.stop && mayBeTheFork(outcome, worker.stop)))
      return outcome;
    return controls.confirm(worker, inNewProcess(filesOf(this.parts, mutant)));
  }
}
