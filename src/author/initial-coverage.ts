import { MutsieveError } from "../model/errors.js";
import { quotedTail } from "../model/wording.js";
import { type Executed, joined, type Measurement } from "../new-tests/coverage.js";
import type { Prover } from "../new-tests/prover.js";
import type { TestRun } from "../new-tests/test-run.js";
import type { TestedFile } from "./subject.js";

/** The file's coverage before any new test. */
export interface InitialCoverage {
  measurement: Measurement;
  /** What importing the module runs. */
  atImport: Executed;
}

/** Throws unless a new test can import the file. Returns the measurement of that import. */
function checkImport(run: TestRun, { source, destination }: TestedFile): Measurement {
  const { module, path: testPath } = destination;
  const [failure] = run.failures;
  if (failure || !run.measurement) {
    throw new MutsieveError(
      `A test cannot import ${source.path}:\n${quotedTail(failure?.message ?? run.output, 15)}`,
      'Install what it needs, or name its environment with --venv. Code that runs the program belongs under `if __name__ == "__main__":`.',
    );
  }
  if (run.tests.length === 0) {
    throw new MutsieveError(
      `The test command leaves out a new test in ${testPath}.`,
      "Look for -k, -m or --ignore in addopts, and in pytest_args or test_command under [tool.mutsieve].",
    );
  }
  if (Object.keys(run.measurement.runs).length === 0) {
    throw new MutsieveError(
      `\`import ${module}\` loads another module, not ${source.path}.`,
      "Rename the file if the standard library or a package has its name, and look for an absolute path in conftest.py.",
    );
  }
  return run.measurement;
}

/** Finds all that would make a request to the model a waste, and sets the limits for new tests. */
export async function measureInitialCoverage(
  prover: Prover,
  subject: TestedFile,
): Promise<InitialCoverage> {
  const imported = await prover.runImport(subject.destination, subject.source.path);
  const atImport = checkImport(imported, subject);
  prover.runner.setLimits(undefined);
  const suite = await prover.runExisting();
  prover.runner.setLimits({
    tests: [...imported.tests, ...suite.tests],
    collectSeconds: imported.collectSeconds + suite.collectSeconds,
    peakBytes: Math.max(imported.peakBytes, suite.peakBytes),
  });
  return {
    measurement: suite.measurement ?? atImport,
    atImport: joined(Object.values(atImport.runs)),
  };
}
