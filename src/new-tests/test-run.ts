import type { Suite } from "../model/suite.js";
import { listed } from "../model/wording.js";
import type { Measurement } from "./coverage.js";

/** One run of pytest. It goes on to the last test, whatever fails. */
export interface RunRequest {
  /** New or edited test files, by their path in the project. They exist only for this run. */
  files: ReadonlyMap<string, string | Uint8Array>;
  /** Run just these files or tests. Default: all of `files`. */
  only?: string[];
  /** Run the project's own tests too. */
  wholeSuite?: boolean;
  /** A source file with a mutant in it. Failures then come with no traceback. */
  mutated?: ReadonlyMap<string, string | Uint8Array>;
  /** Give the tracebacks all the same. */
  explain?: boolean;
  /** Consecutive requests with this and the same `files` may share pytest's start-up. */
  fork?: boolean;
  /** A source file whose coverage is to be measured. */
  measure?: string;
  /** PYTHONHASHSEED. The default is that of every other run. */
  hashSeed?: number;
  reverse?: boolean;
}

export interface Failure {
  /** A test, a file that could not be collected, or empty for the run as a whole. */
  test: string;
  message: string;
}

export interface TestRun {
  tests: { id: string; file: string; outcome: "passed" | "failed" | "skipped"; seconds: number }[];
  /** If the process ended early, the last of these is `lastTest`. */
  failures: Failure[];
  /** Whether pytest got to its end. */
  finished: boolean;
  timedOut: boolean;
  /** The test that was running when the process ended early. */
  lastTest: string;
  /** The end of what pytest printed. */
  output: string;
  /** Paths that the write guard kept the tests from changing. */
  refusedWrites: string[];
  /** Whether the tests left a file outside their temporary folders. */
  leftFiles: boolean;
  /** The tables of the user's databases that a new process left with other rows. */
  changedTables?: string[];
  collectSeconds: number;
  peakBytes: number;
  measurement: Measurement | undefined;
}

/** A new test is proven on a copy of a database, and the user then runs it on the real one. */
export function rowsProblem(
  { changedTables = [] }: TestRun,
  usual: readonly string[],
): string | undefined {
  const tables = changedTables.filter((table) => !usual.includes(table));
  if (tables.length === 0) return undefined;
  return `It would change the rows of ${listed(tables)} in your database, which your own tests leave as they were.`;
}

export interface TestRunner {
  /** It runs a plain command, so only a kill shows that a new file is run at all. */
  isOpaque?: boolean;
  run(request: RunRequest): Promise<TestRun>;
  /** Derives the limits of later runs from timings, times `slowdown`. `undefined` lifts them. */
  setLimits(
    timings: Pick<Suite, "tests" | "collectSeconds" | "peakBytes"> | undefined,
    slowdown?: number,
  ): void;
}
