import { firstIndex } from "../model/collections.js";
import type { Mutant } from "../model/mutant.js";
import { stopBeforeTest } from "./attempts.js";
import { isBusy } from "./busy-stops.js";
import type { LikelyKillers } from "./likely-killers.js";
import { swapFor } from "./mutation.js";
import { type Parts, reachOf } from "./parts.js";
import type { Batch, Reply, ReplyOf } from "./protocol.js";
import type { Segment } from "./segments.js";
import { Stretches } from "./stretches.js";
import { TraceBuilder } from "./trace.js";
import type { Worker } from "./worker.js";

/** A batch is cut here, so that the workers share the work. Its time is that of no kill at all. */
const MOST = { mutants: 50, seconds: 60 };
/** After this many doubts in a row about one function's mutants, the rest get forks of their own. */
const MOST_DOUBTS = 3;

/** Judges many mutants in one fork, by tests that leave nothing behind. */
export class Batches {
  private readonly stretches: Stretches;
  private readonly doubts = new Map<string, number>();

  constructor(
    private readonly parts: Parts,
    private readonly killers: LikelyKillers,
  ) {
    this.stretches = new Stretches(parts.pool.independent);
  }

  /** The step that takes a mutant through its test at `segment.position`, in a batch if it can. */
  place(segment: Segment): Segment {
    const { mutant, position, isAlone } = segment;
    const stretch = this.stretches.around(position);
    if (!stretch || isAlone || reachOf(this.parts, mutant).isShared) return segment;
    const { positions } = reachOf(this.parts, mutant);
    const [from, to] = [position, stretch[1] + 1].map((at) =>
      firstIndex(positions, (each) => each >= at),
    );
    const tests = positions.slice(from, to);
    // A batch leaves the mutant's file as it is on the disk.
    const readers = new Set(this.parts.coverage.use(mutant.file).readers);
    if (readers.size > 0 && tests.some((test) => readers.has(test))) return alone(segment);
    return { ...segment, position: stretch[0], tests };
  }

  /** For a mutant that acts at import: the step that looks for its killer from a position on. */
  probe(mutant: Mutant, from = 0): Segment | undefined {
    const { positions } = reachOf(this.parts, mutant);
    const position = positions.find((at) => at >= from && this.stretches.around(at));
    const step =
      position === undefined ? undefined : this.place({ mutant, position, isProbe: true });
    return step?.tests && step;
  }

  /** Tells, one step after another, whether it still fits into a batch. */
  room(): (step: Segment) => boolean {
    const taken = { mutants: 0, seconds: 0 };
    return ({ tests }) => {
      if (!tests || taken.mutants >= MOST.mutants || taken.seconds >= MOST.seconds) return false;
      taken.mutants++;
      for (const test of tests) taken.seconds += this.parts.timeline.seconds(test, test);
      return true;
    };
  }

  /** Returns the steps that follow, and those that it did not come to. */
  async run(worker: Worker, given: Segment[]): Promise<Segment[]> {
    const stop = await stopBeforeTest(worker, given[0]?.position ?? 0);
    const isHopeless = ({ mutant }: Segment) =>
      isBusy(stop) || (this.doubts.get(functionOf(mutant)) ?? 0) >= MOST_DOUBTS;
    const steps = given.filter((step) => !isHopeless(step));
    const [waiting, sequels]: [Segment[], Segment[]] = [[...steps], []];
    // Each verdict is stored as it arrives, so that an interrupted batch loses none.
    const onReply = (reply: Reply) => {
      if (reply.type !== "judged") return;
      const step = waiting.shift();
      const sequel = step && this.parts.verdicts.together(() => this.record(step, reply));
      if (sequel) sequels.push(sequel);
    };
    const outcome =
      steps.length > 0
        ? await worker.fork({ batch: this.request(worker, steps), trace: true }, { onReply })
        : undefined;
    const [doubted, ...rest] = waiting;
    if (doubted) {
      doubted.hasHung = outcome?.wasIdle;
      const key = functionOf(doubted.mutant);
      this.doubts.set(key, (this.doubts.get(key) ?? 0) + 1);
    }
    const leaving = [doubted ?? [], given.filter((step) => !steps.includes(step))].flat();
    return [...sequels, ...rest, ...leaving.filter(({ isProbe }) => !isProbe).map(alone)];
  }

  private request(worker: Worker, steps: Segment[]): Batch {
    const { coverage, sources, timeline } = this.parts;
    const batch: Batch = { mutants: [], seconds: {} };
    for (const { mutant, tests = [] } of steps) {
      const { inSignature } = reachOf(this.parts, mutant);
      const swap = swapFor(mutant, sources.get(mutant.file), worker.copy.root, inSignature);
      const isInspected = (swap?.line ?? 0) in coverage.use(mutant.file).inspectors;
      batch.mutants.push({ swap, tests, isInspected });
      for (const test of tests) batch.seconds[test] ??= timeline.seconds(test, test);
    }
    return batch;
  }

  private record(step: Segment, reply: ReplyOf<"judged">): Segment | undefined {
    if (step.isProbe) return this.recordProbe(step, reply);
    if (reply.isRefused) return alone(step);
    const { baseline, timeline, verdicts } = this.parts;
    const { mutant, tests = [], note, isOpen } = step;
    this.doubts.delete(functionOf(mutant));
    const reach = reachOf(this.parts, mutant);
    const trace = (step.trace ?? new TraceBuilder(baseline.modules)).add(reply);
    if (reply.failed !== undefined) {
      const outcome = { ...reply, events: [], isIntermittent: false };
      const from = timeline.positionOf(reply.failed);
      verdicts.recordRun(mutant, reach, { outcome, runner: "fast", trace, from, isPartial: true });
      return undefined;
    }
    const last = tests.at(-1) ?? 0;
    const next = reach.positions[firstIndex(reach.positions, (each) => each > last)];
    if (next !== undefined) return this.place({ mutant, position: next, trace, note, isOpen });
    verdicts.addCandidate(mutant, { method: "selected tests", note, isContained: !isOpen }, trace);
    return undefined;
  }

  private recordProbe({ mutant, tests = [] }: Segment, { failed, isRefused }: ReplyOf<"judged">) {
    this.doubts.delete(functionOf(mutant));
    if (failed !== undefined) this.killers.expect(mutant, failed);
    return failed !== undefined || isRefused
      ? undefined
      : this.probe(mutant, (tests.at(-1) ?? 0) + 1);
  }
}

const functionOf = ({ file, function: name }: Mutant) => `${file}:${name}`;

function alone({ tests, ...step }: Segment): Segment {
  return { ...step, position: tests?.[0] ?? step.position, isAlone: true };
}
