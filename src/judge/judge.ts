import { isDetected, type Mutant, type Runner, type Verdict } from "../model/mutant.js";
import { Sources } from "../store/sources.js";
import type { Store } from "../store/store.js";
import { checkCache } from "../system/faults.js";
import { fromTest, inNewProcess } from "./attempts.js";
import type { Baseline } from "./baseline.js";
import { BusyStops } from "./busy-stops.js";
import { Controls } from "./controls.js";
import { Diagnosis, UnreliableTest } from "./diagnosis.js";
import { judgeInForks } from "./fork-runner.js";
import { mutatedFiles } from "./mutation.js";
import type { Files } from "./outcome.js";
import { filesOf, type Parts, reachOf } from "./parts.js";
import type { Pool } from "./pool.js";
import { Coverage } from "./reach.js";
import { Timeline } from "./timeline.js";
import { TraceBuilder } from "./trace.js";
import { guardNote, Verdicts } from "./verdicts.js";
import { StreamEnded, unlessStreamEnded, type Worker } from "./worker.js";

/** Gives mutants their verdicts, and starts again from there when a test turns out unreliable. */
export class Judge {
  private readonly parts: Parts;
  private readonly diagnosis: Diagnosis;
  private readonly busyStops: BusyStops;
  private total = 0;
  private done = -1;

  constructor(
    pool: Pool,
    private readonly store: Store,
    baseline: Baseline,
    private readonly runner: Runner,
  ) {
    const coverage = new Coverage(baseline.suite, (path) => baseline.uses.get(path));
    const timeline = new Timeline(baseline.suite.tests);
    this.diagnosis = new Diagnosis(pool);
    const sources = new Sources(store.sources);
    this.parts = {
      ...{ pool, baseline, coverage, timeline, sources },
      controls: new Controls(pool, baseline.suite, timeline, this.diagnosis.reliable),
      verdicts: new Verdicts(store, coverage, sources, () => this.reportProgress()),
    };
    this.busyStops = new BusyStops(pool.context);
  }

  /** Tests that were found flaky while judging. */
  get flaky(): readonly string[] {
    return this.diagnosis.flaky;
  }

  private reportProgress(): void {
    const { decided, candidates } = this.parts.verdicts;
    const done = decided.size + candidates.size;
    // Candidates become verdicts in a stage of their own.
    if (done !== this.done)
      this.parts.pool.context.onProgress?.({ stage: "Judging mutants", done, total: this.total });
    this.done = done;
  }

  async judge(mutants: readonly Mutant[]): Promise<void> {
    const { verdicts } = this.parts;
    const earlier = this.runner === "fast" ? this.store.candidates.all() : undefined;
    for (const mutant of mutants) {
      const candidate = earlier?.get(mutant.fingerprint);
      if (candidate) verdicts.candidates.set(mutant, candidate);
    }
    for (;;) {
      try {
        await this.judgeRest(mutants);
        this.store.candidates.clear();
        return;
      } catch (error) {
        await this.recover(error);
      }
    }
  }

  /** For a change that is more than one patch to a source: plain pytest, with its controls. */
  async judgeFiles(files: Files): Promise<Verdict> {
    const { pool, controls } = this.parts;
    for (;;) {
      try {
        const outcome = await controls.confirm(pool.worker(), inNewProcess(files), true);
        const { failed, ending } = outcome;
        const status =
          failed === undefined ? "survived" : ending === "timeout" ? "timeout" : "killed";
        const evidence = { method: "whole suite", ending, note: guardNote(outcome) } as const;
        return { status, runner: "fresh", killedBy: failed || undefined, ...evidence };
      } catch (error) {
        await this.recover(error);
      }
    }
  }

  private async judgeRest(mutants: readonly Mutant[]): Promise<void> {
    const { pool, controls, verdicts } = this.parts;
    this.total = mutants.length;
    this.reportProgress();
    const open = mutants
      .filter((mutant) => !verdicts.decided.has(mutant) && !verdicts.candidates.has(mutant))
      .filter((mutant) => this.needsRun(mutant));
    if (this.runner === "fresh") await pool.drain(open, (...job) => this.runPlain(...job));
    else await judgeInForks(this.parts, this.busyStops, open);
    // The suite may have begun to fail by itself since its last control.
    if (controls.hasUncheckedKills)
      await controls.control(pool.worker(), inNewProcess(new Map()), undefined);
  }

  /** Settles a mutant for which no test has to run by itself. */
  private needsRun(mutant: Mutant): boolean {
    const { pool, baseline, coverage, sources, verdicts } = this.parts;
    const { runner } = this;
    const { moment, positions } = reachOf(this.parts, mutant);
    const skip = (note: string) => verdicts.record(mutant, { status: "skipped", runner, note });
    const { encoding } = sources.get(mutant.file).outline;
    if (moment === "never" && pool.workspace.project.mutmutSettings.onlyCoveredLines)
      skip("mutate_only_covered_lines is set.");
    else if (encoding !== "utf-8" && !mutatedFiles([mutant], sources))
      skip("The file's encoding cannot hold this change.");
    else if (moment !== "never" || positions.length > 0 || runner === "fresh") return true;
    else if (coverage.isRead(mutant.file))
      verdicts.addCandidate(mutant, { method: "no test" }, new TraceBuilder(baseline.modules));
    else verdicts.record(mutant, { status: "noCoverage", runner, method: "no test" });
    return false;
  }

  /** The `fresh` runner. */
  private async runPlain(worker: Worker, mutant: Mutant): Promise<void> {
    const { parts } = this;
    const outcome = await parts.controls.confirm(worker, inNewProcess(filesOf(parts, mutant)));
    const trace = new TraceBuilder(parts.baseline.modules).add(outcome);
    parts.verdicts.recordRun(mutant, reachOf(parts, mutant), { outcome, runner: "fresh", trace });
  }

  /** The stream itself has failed, as far as `test`. */
  private streamFailure(test: string): UnreliableTest {
    const position = this.parts.timeline.positionOf(test) ?? 0;
    const attempt = fromTest(position, {}, new Map());
    const fails = async (worker: Worker) =>
      (await attempt.control(worker, position).catch(unlessStreamEnded))?.code !== 0;
    return new UnreliableTest(test, true, fails);
  }

  /** Withdraws the kills that an unreliable test may have made, and changes the pool to suit. */
  private async recover(error: unknown): Promise<void> {
    const { pool, controls, verdicts } = this.parts;
    if (!(error instanceof UnreliableTest || error instanceof StreamEnded)) throw error;
    checkCache(pool.workspace.folder);
    await pool.endStreams();
    controls.forget();
    if (pool.hasIndependentTests && (error instanceof StreamEnded || error.failsInFork)) {
      // A test that the stream left out may have left something after all.
      pool.independent = [];
      return verdicts.withdraw(({ method }) => method === "selected tests");
    }
    if (error.test === undefined) return pool.stepBack("pytest does not run the same way twice");
    const { test } = error;
    const { jobs } = pool;
    verdicts.withdraw(({ status, killedBy }) => isDetected(status) && (killedBy ?? "") === test);
    await this.diagnosis.examine(error instanceof StreamEnded ? this.streamFailure(test) : error);
    await pool.endStreams();
    if (pool.jobs !== jobs) verdicts.withdraw(({ status }) => isDetected(status));
  }
}
