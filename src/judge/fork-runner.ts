import type { Mutant } from "../model/mutant.js";
import { Batches } from "./batches.js";
import type { BusyStops } from "./busy-stops.js";
import { confirmCandidates } from "./joint-runs.js";
import { type Parts, reachOf } from "./parts.js";
import { type Segment, Segments } from "./segments.js";
import { type StepQueue, walk } from "./walk.js";
import { WholeRuns } from "./whole-runs.js";
import type { Worker } from "./worker.js";

/** A step before the first test, where the mutant's file is first opened. */
function wholeStep({ baseline: { suite } }: Parts, mutant: Mutant): Segment {
  const index = suite.opened.indexOf(mutant.file);
  return { mutant, position: index < 0 ? -1 : index - suite.opened.length - 1 };
}

function firstStep(parts: Parts, mutant: Mutant): Segment {
  const { moment, positions } = reachOf(parts, mutant);
  const [position] =
    ["test", "never"].includes(moment) && parts.pool.level === "test" ? positions : [];
  return position === undefined ? wholeStep(parts, mutant) : { mutant, position };
}

/**
 * The `fast` runner. Each worker walks through the suite once with no mutant, and forks each mutant
 * just before the first test that reaches it. docs/verdicts.md explains why that is sound.
 */
export async function judgeInForks(
  parts: Parts,
  busyStops: BusyStops,
  mutants: readonly Mutant[],
): Promise<void> {
  const { pool } = parts;
  const [segments, wholeRuns] = [new Segments(parts, busyStops), new WholeRuns(parts, busyStops)];
  const unforkable: Segment[] = [];
  const batches = new Batches(parts);
  const perform = async (worker: Worker, step: Segment, queue: StepQueue<Segment>) => {
    const fits = batches.room();
    if (fits(step)) return batches.run(worker, [step, ...queue.takeWhile(step.position, fits)]);
    const sequel = await (step.position < 0
      ? wholeRuns.run(worker, step.mutant)
      : segments.run(worker, step));
    if (sequel === "unforkable") unforkable.push(wholeStep(parts, step.mutant));
    return typeof sequel === "object" ? [batches.place(sequel)] : [];
  };
  const steps = mutants.map((mutant) => batches.place(firstStep(parts, mutant)));
  await walk(pool, steps, perform);
  await pool.endStreams();
  await walk(pool, unforkable, perform);
  await confirmCandidates(parts, wholeRuns);
  await pool.endStreams();
}
