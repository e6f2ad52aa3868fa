import type { Mutant } from "../model/mutant.js";
import type { Sources } from "../store/sources.js";
import { fromImport, fromTest, inNewProcess, stopBeforeFiles, stopBeforeTest } from "./attempts.js";
import type { Baseline } from "./baseline.js";
import type { Attempt, Confirmed, Controls } from "./controls.js";
import { UnreliableTest } from "./diagnosis.js";
import { halves, jointGroups } from "./joint-runs.js";
import { LikelyKillers } from "./likely-killers.js";
import { mutatedFiles, swapFor } from "./mutation.js";
import type { Files, Outcome } from "./outcome.js";
import type { Pool } from "./pool.js";
import type { Selection, Trial } from "./protocol.js";
import type { Coverage, Reach } from "./reach.js";
import type { Timeline } from "./timeline.js";
import { TraceBuilder } from "./trace.js";
import { guardNote, type Verdicts } from "./verdicts.js";
import { walk } from "./walk.js";
import type { Stop, Worker } from "./worker.js";

/** What the parts of a judge share. */
export interface Parts {
  pool: Pool;
  baseline: Baseline;
  coverage: Coverage;
  timeline: Timeline;
  sources: Sources;
  controls: Controls;
  verdicts: Verdicts;
}

/** A mutant on its way through the suite. */
interface Job {
  mutant: Mutant;
  position: number;
  /** Absent for a mutant that runs the whole suite from before its file is imported. */
  segments?: { trace?: TraceBuilder; note?: string };
}

const REPLAYED = { tests: 10, seconds: 0.05 };

const isBusy = ({ hasThreads, hasResources }: Stop) => hasThreads || hasResources;
/** A fork can die or hang from what it has lost, such as a thread or a system framework's state. */
const mayBeTheFork = ({ ending, code, wasIdle }: Outcome, stop: Stop) =>
  (ending === "crash" && code < 0) || (wasIdle && isBusy(stop));

/**
 * The `fast` runner. Each worker walks through the suite once with no mutant, and forks each mutant
 * just before the first test that reaches it. docs/verdicts.md explains why that is sound.
 */
export class ForkRunner {
  /** Set once the tests have shown that they need the stream's own threads or connections. */
  private avoidsBusyStops = false;
  /** By segment, the state that it leaves with no mutant. */
  private readonly states = new Map<string, string>();

  private killers: LikelyKillers;

  constructor(private readonly parts: Parts) {
    this.killers = new LikelyKillers(parts.baseline, parts.timeline);
  }

  forget(): void {
    this.states.clear();
    this.killers = new LikelyKillers(this.parts.baseline, this.parts.timeline);
  }

  private reachOf(mutant: Mutant): Reach {
    return this.parts.coverage.reach(mutant, this.parts.sources.get(mutant.file));
  }

  private filesOf(mutants: readonly Mutant[]): Files {
    return mutatedFiles(mutants, this.parts.sources) ?? new Map();
  }

  private wholeJob(mutant: Mutant): Job {
    const { opened } = this.parts.baseline.suite;
    const index = opened.indexOf(mutant.file);
    return { mutant, position: index < 0 ? -1 : index - opened.length - 1 };
  }

  private firstJob(mutant: Mutant): Job {
    const { moment, positions } = this.reachOf(mutant);
    const [position] = ["test", "never"].includes(moment) ? positions : [];
    return position === undefined || this.parts.pool.level !== "test"
      ? this.wholeJob(mutant)
      : { mutant, position, segments: {} };
  }

  /** Decides each mutant, or leaves it as a candidate for `confirmCandidates`. */
  async run(mutants: readonly Mutant[]): Promise<void> {
    const { pool } = this.parts;
    const unforkable: Job[] = [];
    const perform = async (worker: Worker, job: Job) => {
      if (!job.segments) return void (await this.runWhole(worker, job.mutant));
      const next = await this.runSegment(worker, job).catch((error) => {
        if (!this.blamesBusyStop(worker, error)) throw error;
        return "unforkable" as const;
      });
      if (next !== "unforkable") return next;
      unforkable.push(this.wholeJob(job.mutant));
      return undefined;
    };
    await walk(
      pool,
      mutants.map((mutant) => this.firstJob(mutant)),
      perform,
    );
    await pool.endStreams();
    await walk(pool, unforkable, perform);
    await pool.endStreams();
  }

  private blamesBusyStop(worker: Worker, error: unknown): boolean {
    const isBlamed =
      error instanceof UnreliableTest && error.failsInFork && worker.stop && isBusy(worker.stop);
    if (!isBlamed) return false;
    if (!this.avoidsBusyStops) {
      this.parts.pool.context.onNotice?.(
        `Some mutants run the suite from its start, which is slower: ${error.test || "it"} needs a thread or a connection that a fork does not have.`,
      );
    }
    this.avoidsBusyStops = true;
    return true;
  }

  /** Runs a mutant's next neighbouring tests. It goes on later if they leave the usual state. */
  private async runSegment(worker: Worker, job: Job): Promise<Job | "unforkable" | undefined> {
    const { baseline, timeline, sources, controls, verdicts } = this.parts;
    const { mutant, position, segments = {} } = job;
    const reach = this.reachOf(mutant);
    const stop = await stopBeforeTest(worker, position);
    const sharesResources = baseline.suite.usesServices || isBusy(stop);
    if ((isBusy(stop) && this.avoidsBusyStops) || (sharesResources && reach.isShared))
      return "unforkable";
    const done = reach.positions.indexOf(position);
    const replay = sharesResources ? [] : this.quickTests(reach.positions.slice(0, done));
    const swap = swapFor(mutant, sources.get(mutant.file), worker.copy.root, reach.inSignature);
    const trial: Trial = { swap, sharesResources, replay, repeat: true, trace: true };
    const attemptUntil = (until?: number) =>
      fromTest(position, { ...trial, until }, this.filesOf([mutant]));
    // What a shared fixture has made with the mutant may lie anywhere, so that fork goes on.
    let until = reach.isShared ? undefined : timeline.endOfSegment(reach.positions.slice(done));
    let outcome = await controls.confirm(worker, attemptUntil(until));
    const hasDiverged =
      outcome.state !== undefined && !(await this.isUsual(worker, attemptUntil(until), outcome));
    if (hasDiverged && sharesResources) return "unforkable";
    if (hasDiverged) {
      until = undefined;
      outcome = await controls.confirm(worker, attemptUntil(until));
    }
    const isRescued = outcome.repeats === false && replay.length > 0;
    if (outcome.refused || isRescued || mayBeTheFork(outcome, stop)) return "unforkable";
    const trace = (segments.trace ?? new TraceBuilder(baseline.modules)).add(outcome);
    const note = segments.note ?? guardNote(outcome);
    const next = reach.positions.find(
      (each) => each > (outcome.reached ?? Number.POSITIVE_INFINITY),
    );
    if (outcome.failed !== undefined || (outcome.reached === undefined && done === 0)) {
      const isPartial = done > 0;
      verdicts.recordRun(mutant, reach, {
        outcome,
        runner: "fast",
        trace,
        from: position,
        isPartial,
      });
    } else if (next !== undefined) return { mutant, position: next, segments: { trace, note } };
    else {
      const method = until === undefined ? "whole suite" : "selected tests";
      verdicts.addCandidate(mutant, { method, note }, trace);
    }
    return undefined;
  }

  private quickTests(positions: number[]): number[] {
    const { timeline } = this.parts;
    return positions
      .filter((at) => timeline.seconds(at, at) < REPLAYED.seconds)
      .slice(-REPLAYED.tests);
  }

  /** Whether a segment has left the state, and the files, that it leaves with no mutant. */
  private async isUsual(worker: Worker, attempt: Attempt, outcome: Outcome): Promise<boolean> {
    const key = `${attempt.start} ${outcome.reached}`;
    const stateOf = ({ state, files }: Outcome) => `${state} ${files}`;
    // A state may hold addresses, which mean something only in the stream that they come from.
    if (this.states.get(key) === stateOf(outcome)) return true;
    const own = `${key} ${worker.copy.root}`;
    if (!this.states.has(own)) {
      const usual = stateOf(await this.parts.controls.control(worker, attempt, outcome.reached));
      this.states.set(key, usual).set(own, usual);
    }
    return this.states.get(own) === stateOf(outcome);
  }

  /** The whole suite, from a fork made before `files` are opened if that can be done. */
  private async wholeAttempt(
    worker: Worker,
    files: readonly string[],
    mutants: readonly Mutant[],
    trial: Pick<Trial, "trace"> & Selection,
  ): Promise<Attempt> {
    const { pool, baseline } = this.parts;
    const mayFork =
      pool.level !== "process" && mutants.every((each) => this.reachOf(each).moment !== "child");
    const stop = mayFork ? await stopBeforeFiles(worker, files) : undefined;
    if (!stop || (isBusy(stop) && this.avoidsBusyStops)) return inNewProcess(this.filesOf(mutants));
    const sharesResources = baseline.suite.usesServices || isBusy(stop);
    return fromImport(files, { ...trial, sharesResources }, this.filesOf(mutants));
  }

  private async runWhole(worker: Worker, mutant: Mutant, before = [mutant.file]): Promise<void> {
    const { baseline, controls, verdicts } = this.parts;
    const attempt = await this.wholeAttempt(worker, before, [mutant], { trace: true });
    const [reach, isSurprising] = [this.reachOf(mutant), verdicts.candidates.has(mutant)];
    const trace = new TraceBuilder(baseline.modules);
    const mayGuess = attempt.isIsolated && reach.moment === "import" && !isSurprising;
    const kill =
      mayGuess && (await this.killers.kill(worker, mutant, reach, this.filesOf([mutant])));
    if (kill) {
      const outcome = { ...kill, isIntermittent: false };
      verdicts.recordRun(mutant, reach, {
        outcome,
        runner: "fast",
        trace: trace.add(kill),
        isPartial: true,
      });
      if (kill.failed) this.killers.add(mutant, kill.failed);
      return;
    }
    let outcome: Confirmed | undefined = await controls
      .confirm(worker, attempt, isSurprising)
      .catch((error) => (this.blamesBusyStop(worker, error) ? undefined : Promise.reject(error)));
    if (!outcome || (attempt.isFork && worker.stop && mayBeTheFork(outcome, worker.stop)))
      outcome = await controls.confirm(worker, inNewProcess(this.filesOf([mutant])));
    if (outcome.failed && outcome.ending !== "timeout") this.killers.add(mutant, outcome.failed);
    verdicts.recordRun(mutant, reach, { outcome, runner: "fast", trace: trace.add(outcome) });
  }

  /**
   * Runs the whole suite with many candidates at once, to see what their own tests could not: state
   * in a library or in C, a hook as the run ends, a linter. A group that fails is halved.
   */
  async confirmCandidates(): Promise<void> {
    const { pool, coverage, sources, controls, verdicts } = this.parts;
    const candidates = [...verdicts.candidates.keys()];
    const files = [...new Set(candidates.map(({ file }) => file))];
    const needsAll = (mutant: Mutant) =>
      verdicts.candidates.get(mutant)?.method !== "no test" ||
      coverage.use(mutant.file).isReadOutsideTests;
    const groupsOf = (mutants: Mutant[]) => jointGroups(mutants, (path) => sources.get(path));
    const readers = [
      ...new Set(files.flatMap((path) => coverage.readersOf(path).map(({ id }) => id))),
    ];
    const queue = [
      // The first runs in a new process, as a check of the forks that shares nothing with them.
      ...groupsOf(candidates.filter(needsAll)).map((group, index) => ({
        group,
        isPlain: index === 0,
        only: undefined,
      })),
      ...groupsOf(candidates.filter((each) => !needsAll(each))).map((group) => ({
        group,
        isPlain: false,
        only: readers,
      })),
    ];
    const progress = {
      stage: "Running the whole suite on the survivors",
      done: 0,
      total: candidates.length,
    };
    await pool.drain(queue, async (worker, { group, isPlain, only }) => {
      pool.context.onProgress?.({ ...progress, done: progress.total - verdicts.candidates.size });
      const attempt = isPlain
        ? inNewProcess(this.filesOf(group))
        : await this.wholeAttempt(worker, files, group, { only });
      const [first] = group;
      if ((await attempt.run(worker)).failed === undefined) {
        controls.hasUncheckedKills &&= only !== undefined;
        for (const mutant of group) verdicts.confirmCandidate(mutant, this.reachOf(mutant));
      } else if (group.length > 1)
        queue.push(...halves(group).map((half) => ({ group: half, isPlain: false, only })));
      else if (first) await this.runWhole(worker, first, files);
    });
    await pool.endStreams();
  }
}
