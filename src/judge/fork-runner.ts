import type { Mutant } from "../model/mutant.js";
import { Batches } from "./batches.js";
import type { BusyStops } from "./busy-stops.js";
import { confirmCandidates } from "./joint-runs.js";
import { LikelyKillers } from "./likely-killers.js";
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
  const killers = new LikelyKillers(parts.baseline, parts.timeline);
  const segments = new Segments(parts, busyStops);
  const wholeRuns = new WholeRuns(parts, busyStops, killers);
  const batches = new Batches(parts, killers);
  const [inTests, fromImport]: [Segment[], Segment[]] = [[], []];
  for (const mutant of mutants) {
    const { moment, positions } = reachOf(parts, mutant);
    const [position] = pool.level === "test" ? positions : [];
    if (position !== undefined && ["test", "never"].includes(moment)) {
      inTests.push(batches.place({ mutant, position }));
      continue;
    }
    fromImport.push(wholeStep(parts, mutant));
    const probe = position !== undefined && moment === "import" && batches.probe(mutant);
    if (probe) inTests.push(probe);
  }
  const perform = async (worker: Worker, step: Segment, queue: StepQueue<Segment>) => {
    const fits = batches.room();
    if (fits(step)) return batches.run(worker, [step, ...queue.takeWhile(step.position, fits)]);
    const sequel = await (step.position < 0
      ? wholeRuns.run(worker, step.mutant)
      : segments.run(worker, step));
    if (sequel === "unforkable") fromImport.push(wholeStep(parts, step.mutant));
    return typeof sequel === "object" ? [batches.place(sequel)] : [];
  };
  await walk(pool, inTests, perform);
  await pool.endStreams();
  await walk(pool, fromImport, perform);
  await confirmCandidates(parts, wholeRuns);
  await pool.endStreams();
}
