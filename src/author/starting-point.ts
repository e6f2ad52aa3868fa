import { testsFail } from "../judge/green-run.js";
import { limitsFor } from "../judge/limits.js";
import { MutsieveError } from "../model/errors.js";
import { quotedTail } from "../model/wording.js";
import type { Bench, BenchRun } from "./bench.js";
import { joined, type Measurement, type Reach } from "./coverage.js";
import type { Drafting } from "./drafts.js";
import type { Subject } from "./subject.js";

/** An import that takes longer than this is taken to hang. */
const FIRST_IMPORT_SECONDS = 30;
const FIRST_IMPORT_BYTES = 2 ** 32;

/** The project before any new test. */
export interface StartingPoint {
  measurement: Measurement;
  /** What importing the module runs. */
  atImport: Reach;
  /** Existing tests that fail, and places that the guard kept them from. No new test is to blame. */
  failing: Set<string>;
  refused: Set<string>;
}

async function proveImport(bench: Bench, drafting: Drafting, subject: Subject): Promise<BenchRun> {
  const { module, source, testPath } = subject;
  const { text } = await drafting.merge([{ source: `import ${module}\ndef test_import(): pass` }]);
  const run = await bench.run(new Map([[testPath, text]]), { measures: true });
  const [failure] = run.failures;
  if (failure || !run.measurement) {
    throw new MutsieveError(
      `A test cannot import ${source.path}:\n${quotedTail(failure?.message ?? run.outcome.output, 15)}`,
      'Install what it needs, or name its environment with --venv. Code that runs the program belongs under `if __name__ == "__main__":`.',
    );
  }
  if (run.observation.tests.length === 0) {
    throw new MutsieveError(
      `pytest's settings leave out a new test in ${testPath}.`,
      "Look for -k, -m or --ignore in addopts, and in pytest_args under [tool.mutsieve].",
    );
  }
  if (Object.keys(run.measurement.runs).length === 0) {
    throw new MutsieveError(
      `\`import ${module}\` loads another module, not ${source.path}.`,
      "Rename the file if the standard library or a package has its name, and look for an absolute path in conftest.py.",
    );
  }
  return run;
}

/** Finds out all that could make a request to Gemini a waste, and sets the limits for new tests. */
export async function findStartingPoint(
  bench: Bench,
  drafting: Drafting,
  subject: Subject,
): Promise<StartingPoint> {
  const { pool } = bench;
  pool.context.onProgress?.({ stage: "Measuring the existing tests" });
  pool.limits = {
    collectSeconds: FIRST_IMPORT_SECONDS,
    testSeconds: FIRST_IMPORT_SECONDS,
    slowTests: {},
    memoryBytes: FIRST_IMPORT_BYTES,
  };
  const probe = await proveImport(bench, drafting, subject);
  pool.limits = undefined;
  const suite = await bench.run(new Map(), { withSuite: true, measures: true });
  if (!suite.measurement)
    throw testsFail(suite.failures, "Fix that first (`mutsieve test` shows the failures in full).");
  const runs = [probe.observation, suite.observation];
  pool.limits = limitsFor(pool.workspace.project, {
    tests: runs.flatMap(({ tests }) => tests),
    collectSeconds: runs.reduce((sum, { collected }) => sum + (collected?.seconds ?? 0), 0),
    peakBytes: Math.max(...runs.map(({ finished }) => finished?.peakBytes ?? 0)),
  });
  return {
    measurement: suite.measurement,
    atImport: joined(Object.values(probe.measurement?.runs ?? {})),
    failing: new Set(suite.failures.map(({ test }) => test).filter(Boolean)),
    refused: new Set([...probe.refused, ...suite.refused]),
  };
}
