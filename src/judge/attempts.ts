// The ways to run a mutant, from the cheapest to plain pytest itself.
import type { Attempt } from "./controls.js";
import type { Files } from "./outcome.js";
import type { Selection, Trial } from "./protocol.js";
import type { Stop, Worker } from "./worker.js";

export async function stopBeforeTest(worker: Worker, position: number): Promise<Stop> {
  if ((worker.stop?.test ?? -1) > position) await worker.endStream(true);
  return worker.stop?.test === position ? worker.stop : worker.advance({ test: position });
}

/** Absent if one of the files is opened before a stream can stop, as by a `.pth` file. */
export async function stopBeforeFiles(
  worker: Worker,
  files: readonly string[],
): Promise<Stop | undefined> {
  const isPast = ({ test, opened }: Stop) => test || opened.some((path) => files.includes(path));
  if (worker.stop && isPast(worker.stop)) await worker.endStream(true);
  const isThere = worker.stop?.test === 0 || files.includes(worker.stop?.file ?? "");
  const stop = worker.stop && isThere ? worker.stop : await worker.advance({ files, test: 0 });
  return isPast(stop) ? undefined : stop;
}

function forkAfter(stop: (worker: Worker) => Promise<unknown>) {
  return async (worker: Worker, trial: Trial, files?: Files) => {
    await stop(worker);
    return worker.fork(trial, { files });
  };
}

/** A fork made just before a test, with the mutant's code swapped into the live functions. */
export function fromTest(position: number, trial: Trial, files: Files): Attempt {
  const { sharesResources } = trial;
  const fork = forkAfter((worker) => stopBeforeTest(worker, position));
  return {
    start: `test ${position}`,
    from: position,
    isFork: true,
    isIsolated: !sharesResources,
    run: (worker) => fork(worker, trial, files),
    control: (worker, until) => fork(worker, { until, sharesResources, trace: trial.trace }),
  };
}

/** A fork made just before the first of `before` is opened. It imports the mutant from the disk. */
export function fromImport(
  before: readonly string[],
  trial: Pick<Trial, "trace" | "sharesResources"> & Selection,
  files: Files,
): Attempt {
  const fork = forkAfter((worker) => stopBeforeFiles(worker, before));
  return {
    start: `import ${before}`,
    isFork: true,
    isIsolated: !trial.sharesResources,
    run: (worker) => fork(worker, { ...trial, repeat: true }, files),
    control: (worker, until) => fork(worker, { ...trial, until }),
  };
}

/** The patch, `python -m pytest`, and its exit code. */
export function inNewProcess(files: Files): Attempt {
  return {
    start: "process",
    isFork: false,
    isIsolated: false,
    run: (worker) => worker.runPlain(files),
    control: (worker) => worker.runPlain(new Map()),
  };
}
