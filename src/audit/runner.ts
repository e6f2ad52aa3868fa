// The only file through which an audit runs tests. Unlike a verdict, it needs every failure.
import { type Observed, observe } from "../judge/baseline/observation.js";
import type { Files } from "../judge/execute/outcome.js";
import type { Pool } from "../judge/execute/pool.js";
import { unlessStreamEnded, type Worker } from "../judge/execute/worker.js";
import { digest } from "../model/digest.js";
import type { Ending } from "../model/evidence.js";
import type { Suite } from "../model/suite.js";

export interface Failures {
  /** How each failing test ended. All of them pass in the same run with no mutant. */
  failed: Map<string, Ending>;
  /** The tests that did not get their turn, because one before them hung or ended Python. */
  unrun: string[];
}

export class AuditRunner {
  /** Tests that fail in a run of the whole suite with no mutant, though the baseline passed. */
  readonly unreliable = new Set<string>();
  private readonly known: Set<string>;
  private readonly controls = new Map<string, Promise<boolean>>();
  private mayFork: boolean;

  constructor(
    private readonly pool: Pool,
    { tests, usesServices }: Suite,
  ) {
    this.known = new Set(tests.map(({ id }) => id));
    this.mayFork = pool.mayFork && !usesServices;
  }

  /** Stops the worker's stream before any of the project's code is imported. */
  private async canFork(worker: Worker): Promise<boolean> {
    if (!this.mayFork || worker.stop) return this.mayFork;
    const goal = { files: this.pool.workspace.project.layout.sources, collection: true, test: 0 };
    const stop = await worker.advance(goal).catch(unlessStreamEnded);
    if (!stop || stop.hasThreads || stop.hasOpenedSource) this.mayFork = false;
    return this.mayFork;
  }

  private async run(worker: Worker, only?: string[], files?: Files): Promise<Observed> {
    const fork = (await this.canFork(worker)) ? { explain: false } : undefined;
    return observe(worker, { only, fork }, { files });
  }

  /** Runs the tests with no mutant, before any other run. Returns those that pytest skips. */
  async start(tests: string[]): Promise<Set<string>> {
    const worker = this.pool.worker();
    let { observation } = await this.run(worker, tests);
    if (this.mayFork && observation.failures.length > 0) {
      const plain = (await observe(worker, { only: tests })).observation;
      if (plain.failures.length < observation.failures.length)
        [this.mayFork, observation] = [false, plain];
    }
    return new Set(observation.tests.flatMap((t) => (t.outcome === "skipped" ? t.id : [])));
  }

  /** Whether these tests pass by themselves. With none given, notes those of the suite that do not. */
  private passes(worker: Worker, only?: string[]): Promise<boolean> {
    const key = digest(only ?? null);
    const control =
      this.controls.get(key) ??
      this.run(worker, only).then(({ observation: { failures } }) => {
        for (const { test } of only ? [] : failures) this.unreliable.add(test);
        return failures.length === 0;
      });
    this.controls.set(key, control);
    return control;
  }

  /** Which of `tests` fail with these files. Tests that need others to run first get the whole suite. */
  async failures(worker: Worker, files: Files, tests: string[]): Promise<Failures> {
    let { observation } = await this.run(worker, tests, files);
    const hasFailedTest = observation.failures.some(({ test }) => this.known.has(test));
    if (hasFailedTest && !(await this.passes(worker, tests))) {
      await this.passes(worker);
      ({ observation } = await this.run(worker, undefined, files));
    }
    const wanted = new Set(tests);
    const failed = new Map<string, Ending>();
    for (const { test, ending = "exception" } of observation.failures)
      if (wanted.has(test) && !this.unreliable.has(test)) failed.set(test, ending);
    const ran = new Set(observation.tests.map(({ id }) => id));
    const wasCutShort = [...failed.keys()].some((test) => !ran.has(test));
    const unrun = wasCutShort ? tests.filter((test) => !ran.has(test) && !failed.has(test)) : [];
    return { failed, unrun };
  }
}
