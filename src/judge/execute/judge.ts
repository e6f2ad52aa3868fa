import { isDetected, type Mutant, type Runner, type Verdict } from "../../model/mutant.js";
import { Sources } from "../../store/sources.js";
import type { Store } from "../../store/store.js";
import { checkCache } from "../../system/faults.js";
import type { Baseline } from "../baseline/baseline.js";
import { groupsOf } from "../plan/groups.js";
import { Coverage, type Reach } from "../plan/reach.js";
import { COLLECTION, Planner, runsToEnd, type Sequel, type Step } from "../plan/steps.js";
import { NEW_PROCESS, Timeline } from "../plan/timeline.js";
import { Controls } from "./controls.js";
import { Diagnosis, UnreliableTest } from "./diagnosis.js";
import { mutatedFiles } from "./mutation.js";
import type { Files, Outcome } from "./outcome.js";
import type { Pool } from "./pool.js";
import { takeSteps } from "./step-queue.js";
import { StepRunner } from "./step-runner.js";
import { Verdicts, verdictOf } from "./verdicts.js";
import { isBusy, StreamEnded, type Worker } from "./worker.js";

const STAGES = { covering: "Judging mutants", suite: "Running the whole suite on the survivors" };

const mayEndInCandidate = ({ purpose }: Step) => purpose === "covering" || purpose === "every test";

/** What a run's time counts as in the profile. */
function workOf({ purpose, mutants, start }: Step, { ending }: Outcome): string {
  if (ending === "timeout") return "timeouts";
  if (start === NEW_PROCESS) return "new processes";
  if (purpose === "new tests") return "earlier survivors with new tests";
  if (mutants.length > 1) return "the whole suite, for groups of survivors";
  if (purpose === "suite") return "the whole suite, for one mutant";
  if (purpose === "every test") return "static mutants";
  return purpose === "covering" ? "covering tests" : `confirming kills (${purpose})`;
}

/** Gives mutants their verdicts, and starts again from there when a test turns out unreliable. */
export class Judge {
  private readonly sources: Sources;
  private readonly coverage: Coverage;
  private readonly timeline: Timeline;
  private readonly planner: Planner;
  private readonly steps: StepRunner;
  private readonly diagnosis: Diagnosis;
  private readonly controls: Controls;
  private readonly verdicts: Verdicts;
  /** No stream gets beyond this start. */
  private latestStart = Number.POSITIVE_INFINITY;
  private hasNoticedSlowness = false;

  constructor(
    private readonly pool: Pool,
    private readonly store: Store,
    { suite, uses }: Baseline,
    private readonly runner: Runner,
  ) {
    const reachOf = (mutant: Mutant) => this.reachOf(mutant);
    const timeline = new Timeline(suite);
    this.timeline = timeline;
    this.sources = new Sources(store.sources);
    this.coverage = new Coverage(suite, (path) => uses.get(path));
    this.planner = new Planner(timeline, reachOf);
    this.steps = new StepRunner(suite, timeline, this.sources);
    this.diagnosis = new Diagnosis(pool);
    this.controls = new Controls(pool, suite, timeline, this.steps, this.diagnosis.reliable);
    this.verdicts = new Verdicts(store, timeline, reachOf, pool.skip, runner);
    if (!pool.mayFork) this.latestStart = NEW_PROCESS;
  }

  /** Tests that were found flaky while judging. */
  get flaky(): readonly string[] {
    return this.diagnosis.flaky;
  }

  private reachOf(mutant: Mutant): Reach {
    return this.coverage.reach(mutant, this.sources.get(mutant.file));
  }

  judge(mutants: readonly Mutant[]): Promise<void> {
    const { pool, verdicts, controls } = this;
    if (this.runner === "fast") verdicts.resume(mutants);
    return this.untilReliable(async () => {
      const open = mutants.filter(
        (each) => !verdicts.decided.has(each) && !verdicts.candidates.has(each),
      );
      const first = this.store.transaction(() =>
        open.flatMap((each) => this.firstStep(each) ?? []),
      );
      // A step whose start moved only once its turn came would send a stream back.
      const placed = first.map((step) => this.planner.avoidingUnforkable(step));
      await this.work(placed, mutants.length);
      // The suite may have begun to fail by itself since its last control.
      if (controls.hasUncheckedKills) await controls.checkSuite(pool.worker());
    });
  }

  /** For a change that is more than one patch to a source: a new process, with its control. */
  judgeFiles(files: Files): Promise<Verdict> {
    const step = { ...this.planner.inNewProcess([]), files };
    return this.untilReliable(async () => {
      for (const worker = this.pool.worker(); ; ) {
        const outcome = await this.steps.run(worker, step);
        const isSettled =
          outcome.failed === undefined ||
          (await this.controls.examine(worker, step, outcome)).kind === "confirmed";
        if (isSettled) return verdictOf(step, outcome, "fresh");
      }
    });
  }

  /** Absent if the mutant needs no run of its own. */
  private firstStep(mutant: Mutant): Step | undefined {
    const { runner, verdicts, planner } = this;
    const { moment, readers, isReadAtImport } = this.reachOf(mutant);
    const skip = (note: string) => verdicts.record(mutant, { status: "skipped", runner, note });
    const { encoding } = this.sources.get(mutant.file).outline;
    const step = runner === "fresh" ? planner.inNewProcess([mutant]) : planner.first(mutant);
    if (moment === "never" && this.pool.workspace.project.mutmutSettings.onlyCoveredLines)
      skip("mutate_only_covered_lines is set.");
    else if (encoding !== "utf-8" && !mutatedFiles([mutant], this.sources))
      skip("The file's encoding cannot hold this change.");
    else if (step) return step;
    else if (readers.length > 0 || isReadAtImport) verdicts.addCandidate(mutant);
    else verdicts.record(mutant, { status: "noCoverage", runner, method: "no test" });
    return undefined;
  }

  /** Has the workers take steps until none is left. */
  private async work(first: Step[], total: number): Promise<void> {
    const { pool, verdicts, planner } = this;
    const sourceOf = (path: string) => this.sources.get(path);
    const earlier = [...verdicts.candidates].flatMap(([mutant, tests]) => (tests ? mutant : []));
    const unmet = verdicts.newTests;
    const newTests = groupsOf(earlier, sourceOf).map((group) => planner.newTests(group, unmet));
    const grouped = new Set(earlier);
    let proposing = first.filter(mayEndInCandidate).length;
    /** The groups form once all candidates are known, so that there are few. */
    const groups = (): Step[] => {
      const waiting =
        proposing > 0 ? [] : [...verdicts.candidates.keys()].filter((each) => !grouped.has(each));
      for (const mutant of waiting) grouped.add(mutant);
      const isLast = proposing === 0 && grouped.size > 0;
      const done = verdicts.decided.size + (isLast ? 0 : verdicts.candidates.size);
      pool.report({ stage: isLast ? STAGES.suite : STAGES.covering, done, total });
      return groupsOf(waiting, sourceOf).map((group) => planner.suite(group));
    };
    const placeOf = (worker: Worker) => this.steps.placeOf(worker);
    await takeSteps(pool, [...first, ...newTests, ...groups()], placeOf, async (worker, step) => {
      const sequel = await this.perform(worker, step);
      proposing += sequel.filter(mayEndInCandidate).length - Number(mayEndInCandidate(step));
      return [...sequel, ...groups()];
    });
  }

  /** Runs a step, and returns those that follow from it. */
  private async perform(worker: Worker, step: Step): Promise<Step[]> {
    const { planner, steps, verdicts, pool } = this;
    const possible =
      step.start > this.latestStart ? planner.earlier(step) : planner.avoidingUnforkable(step);
    if (possible !== step) return [possible];
    const isThere = await pool.profile.work("streams with no mutant", () =>
      steps.moveTo(worker, step.start),
    );
    const isAtBusyStop = worker.stop !== undefined && isBusy(worker.stop);
    // A fork cannot run the suite's end with what belongs to its stream.
    const isUnfit =
      runsToEnd(step) && (step.start >= 0 ? !steps.ownsFixtures(worker) : isAtBusyStop);
    if (!isThere || isUnfit) return [planner.earlier(step)];

    const outcome = await steps.run(worker, step);
    verdicts.logRun(step, outcome);
    pool.profile.addWork(
      workOf(step, outcome),
      outcome.seconds,
      step.mutants[1] ? undefined : worker.task,
    );
    if (outcome.refused) return [planner.earlier(step)];
    if (outcome.failed === undefined)
      return this.settle(step, outcome, planner.afterPass(step, outcome.reached));
    // A fork can die or hang from what it has lost, such as a thread or a system framework's state.
    const isSignalled = outcome.ending === "crash" && outcome.code < 0;
    const isBusyHang = outcome.wasIdle && isAtBusyStop;
    if (isSignalled || (isBusyHang && !this.timeline.hasNewThreadsAt(step.start)))
      return [planner.inNewProcess(step.mutants)];

    const isUncollectable = outcome.ending === "collection" && outcome.failed !== "";
    const killer = isUncollectable ? COLLECTION : this.timeline.positionOf(outcome.failed);
    const finding = await this.controls.examine(worker, step, outcome, killer);
    if (finding.kind === "repeat") return [step];
    if (finding.kind === "confirmed" && isBusyHang) return [planner.inNewProcess(step.mutants)];
    if (finding.kind === "confirmed")
      return this.settle(step, outcome, planner.afterFailure(step, killer), finding.isIntermittent);
    verdicts.log(step.mutants, "That run fails with no mutant too");
    if (finding.wasIdle && this.timeline.needsThreadsAt(step.start)) return [step];
    // What the failed runs left on a server or in a connection would be there for the next fork.
    if (!steps.isIsolated(worker)) await worker.endStream(true);
    const next = planner.afterFailedControl(step, finding.position);
    // A static mutant's run of the suite starts at the import anyway.
    if (next.start < Math.min(0, step.start, planner.suite(step.mutants).start))
      this.noticeSlowness(`${outcome.failed || "the suite"} fails in a fork`);
    return [next];
  }

  private settle(step: Step, outcome: Outcome, sequel: Sequel, isIntermittent = false): Step[] {
    if (typeof sequel !== "string") return sequel;
    if (sequel !== "passed its tests") this.verdicts.recordRun(step, outcome, isIntermittent);
    else for (const mutant of step.mutants) this.verdicts.addCandidate(mutant);
    return [];
  }

  private noticeSlowness(reason: string): void {
    if (!this.hasNoticedSlowness)
      this.pool.context.onNotice?.(
        `Some mutants run the suite from its start, which is slower: ${reason}.`,
      );
    this.hasNoticedSlowness = true;
  }

  private async untilReliable<T>(work: () => Promise<T>): Promise<T> {
    for (;;) {
      try {
        return await work();
      } catch (error) {
        if (!(error instanceof UnreliableTest || error instanceof StreamEnded)) throw error;
        await this.recover(error);
      }
    }
  }

  /** Withdraws the verdicts that an unreliable test may have decided, and changes the pool to suit. */
  private async recover(error: UnreliableTest | StreamEnded): Promise<void> {
    const { pool, verdicts } = this;
    const [{ test }, { jobs }] = [error, pool];
    checkCache(pool.workspace.folder);
    await pool.endStreams();
    this.controls.forget();
    const isInStream = error instanceof StreamEnded;
    verdicts.withdraw(({ status, killedBy }) => isDetected(status) && (killedBy ?? "") === test);
    // A branch is a fork, and the test may fail only there.
    if (isInStream && error.wasBranch) {
      this.steps.mayBranch = false;
      return;
    }
    if (test !== undefined) {
      const isExplained = await this.diagnosis.examine(test, isInStream || error.seenFailing);
      if (pool.jobs !== jobs) verdicts.withdraw(({ status }) => isDetected(status));
      const isMissed = (mutant: Mutant) =>
        this.reachOf(mutant).covering.some(({ id }) => id === test);
      if (pool.skip.has(test))
        verdicts.withdraw(({ status }, each) => !isDetected(status) && isMissed(each));
      if (isExplained) return;
    }
    if (isInStream) {
      const position = this.timeline.positionOf(test ?? "");
      const before = position === undefined ? -1 : this.timeline.startOf(position, true);
      this.latestStart = before < this.latestStart ? before : NEW_PROCESS;
      this.noticeSlowness(`${test ?? "the suite"} does not run the same way twice`);
    }
  }
}
