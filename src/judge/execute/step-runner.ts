import type { Suite } from "../../model/suite.js";
import type { Sources } from "../../store/sources.js";
import { runsToEnd, type Step } from "../plan/steps.js";
import { NEW_PROCESS, type Timeline } from "../plan/timeline.js";
import { mutatedFiles, swapsFor } from "./mutation.js";
import type { Outcome } from "./outcome.js";
import type { Trial } from "./protocol.js";
import { isBusy, type Worker } from "./worker.js";

/** Turns a step into a run on a worker. */
export class StepRunner {
  /** Whether a fork of a stream can take its place, so that going back costs no new collection. */
  mayBranch: boolean;

  constructor(
    private readonly suite: Suite,
    private readonly timeline: Timeline,
    private readonly sources: Sources,
  ) {
    this.mayBranch = !suite.usesServices;
  }

  /** The earliest start that a worker can take without going back. */
  placeOf({ stop, hasStream }: Worker): number {
    return stop ? this.timeline.startAt(stop) : hasStream ? 0 : NEW_PROCESS;
  }

  /** Takes the worker's stream to a start. False if the stream has passed it by. */
  async moveTo(worker: Worker, start: number): Promise<boolean> {
    const isOrderly = this.suite.usesServices;
    if (this.placeOf(worker) > start && !(start >= 0 && (await worker.rewind(isOrderly))))
      await worker.endStream(isOrderly);
    if (start === NEW_PROCESS) return true;
    if (start >= 0 && (!worker.stop || worker.stop.test < 0)) await worker.advance({ test: 0 });
    const { stop } = worker;
    if (!stop || this.placeOf(worker) < start) {
      const asBranch = this.mayBranch && stop && this.placeOf(worker) === 0 && !isBusy(stop);
      await worker.advance(this.timeline.goalOf(start), asBranch);
    }
    return this.placeOf(worker) === start;
  }

  /** Whether a run from the worker's stop has nothing to do with anything outside the copy. */
  isIsolated({ stop }: Worker): boolean {
    return stop !== undefined && !stop.hasResources && !this.suite.usesServices;
  }

  /** Whether a fork from the worker's stop can tear down all that its stream has set up. */
  ownsFixtures(worker: Worker): boolean {
    return this.isIsolated(worker) && !worker.stop?.hasThreads;
  }

  run(worker: Worker, step: Step): Promise<Outcome> {
    const files = step.files ?? mutatedFiles(step.mutants, this.sources);
    if (step.start === NEW_PROCESS) return worker.run({}, { files });
    const swaps =
      step.start < 0 ? undefined : swapsFor(step.mutants, this.sources, worker.copy.root);
    return worker.fork({ ...this.trialFor(worker, step), swaps }, { files });
  }

  /** Runs a step with no mutant, as far as the test at `last`, or else to its end. */
  control(worker: Worker, step: Step, last?: number): Promise<Outcome> {
    if (step.start === NEW_PROCESS) return worker.run({}, { files: new Map() });
    const tests = step.tests?.filter((position) => position <= (last ?? position));
    const trial = this.trialFor(worker, { ...step, tests });
    return worker.fork(last === undefined ? trial : { ...trial, until: tests?.at(-1) ?? last });
  }

  private trialFor(worker: Worker, step: Step): Trial {
    const { purpose, start, tests, isDirect } = step;
    const until = runsToEnd(step) ? undefined : tests?.at(-1);
    const trial = { sharesResources: !this.ownsFixtures(worker), isDirect, until };
    if (start >= 0) return { ...trial, tests };
    if (purpose !== "import" || !tests) return trial;
    // A mutant may change which tests are collected, so these go by their names.
    const only = tests.flatMap((position) => this.suite.tests[position]?.id ?? []);
    return { ...trial, only, importsAll: true };
  }
}
