// The only file through which new tests reach the engine.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { observe } from "../judge/baseline/observation.js";
import { limitsFor } from "../judge/execute/limits.js";
import { withPool } from "../judge/execute/pool.js";
import { unlessStreamEnded, Worker } from "../judge/execute/worker.js";
import { driverArguments } from "../project/project.js";
import { requireSingleTests } from "../project/test-command.js";
import { readJson } from "../system/files.js";
import { resetServices } from "../workspace/reset.js";
import type { Session } from "../workspace/session.js";
import { measurementSchema } from "./coverage.js";
import { listingOfTestFiles } from "./paths.js";
import type { RunRequest, TestRun, TestRunner } from "./test-run.js";

export { NoTestsError, testsFail } from "../judge/baseline/failing-suite.js";

/** For the runs that come before any timings. */
const FIRST_LIMITS = { collectSeconds: 30, testSeconds: 30, slowTests: {}, memoryBytes: 2 ** 32 };

export interface RunnerOptions {
  /** Whether a request with `fork` may be run in a fork. */
  mayFork?: boolean;
  /** Added to the project's test command. */
  pytestArgs?: string[];
  /** Existing tests to leave out. */
  skip?: string[];
  /** Places outside the working copy that tests may write to. */
  writes?: string[];
  /** Keep the new tests to loopback, and from starting programs. */
  confine?: boolean;
  /** Let the tests use servers that are not disposable. */
  mayConnect?: boolean;
}

/** The outcome of a plain command, as that of each new file. */
const asTestsOf = (paths: string[], tests: TestRun["tests"]) =>
  paths.flatMap((file) => tests.map((test) => ({ ...test, id: file, file })));

/** Runs new tests with the project's command, one run at a time, in a working copy with the write guard on. */
export function withRunner<T>(
  session: Session,
  {
    mayFork = false,
    pytestArgs = [],
    skip = [],
    writes = [],
    confine = false,
    mayConnect,
  }: RunnerOptions,
  work: (runner: TestRunner) => Promise<T>,
): Promise<T> {
  const { project, context } = session;
  const { tests: command } = project.layout;
  const isOpaque = command.driver === "command";
  const listing = listingOfTestFiles(project, pytestArgs);
  if (confine) requireSingleTests(command, "Without --allow-network, confining a model's tests");
  return withPool(session, { jobs: 1, mayFork }, async (pool) => {
    const report = join(pool.workspace.folder, "coverage.json");
    const known = session.store.baseline.read()?.suite.addresses ?? [];
    pool.allowance = { writes: [report, ...writes], servers: mayConnect ? null : known };
    pool.limits = FIRST_LIMITS;
    for (const test of skip) pool.skip.add(test);
    const { copy } = pool.worker();
    let forking: { files: RunRequest["files"]; worker: Worker } | undefined;

    async function workerFor({ files, fork, wholeSuite, measure, hashSeed }: RunRequest) {
      if (fork && forking?.files === files) return forking.worker;
      await forking?.worker.endStream();
      // Where the project has tests, the whole suite must find the new files as it finds those.
      const isFound = wholeSuite && project.layout.testFiles.length > 0 && !listing;
      const isNew = (path: string) => !project.layout.testFiles.includes(path);
      const named = isFound ? [] : [...files.keys()].filter((path) => !listing || isNew(path));
      if (measure) requireSingleTests(command, "Measuring what new tests cover");
      const plugins = [
        ...(measure ? ["_mutsieve.author.measure"] : []),
        ...(confine ? ["_mutsieve.author.confinement"] : []),
      ];
      const forPytest = [
        ...["--tb=short", "--color=no", ...plugins.flatMap((name) => ["-p", name])],
        ...(named.length > 0 ? [`--rootdir=${copy.root}`] : []),
        ...named.map((path) => `./${path}`),
      ];
      const args = [...driverArguments(project), ...pytestArgs];
      if (command.driver === "pytest") args.push(...forPytest);
      else if (listing && !isOpaque) args.push(...named.map(listing));
      const variables = {
        ...(hashSeed && { PYTHONHASHSEED: String(hashSeed) }),
        ...(confine && {
          MUTSIEVE_CONFINED: JSON.stringify([...files.keys()].map((path) => join(copy.root, path))),
        }),
        ...(measure && {
          MUTSIEVE_MEASURE: join(copy.root, measure),
          MUTSIEVE_MEASURE_REPORT: report,
        }),
      };
      const conditions = () => ({ ...pool.conditions(), arguments: args, plugins });
      const worker = new Worker(copy, {
        conditions,
        variables,
        signal: context.signal,
        beforeStart: () => resetServices(project, context),
      });
      forking = undefined;
      if (fork && pool.mayFork) {
        // pytest looks for the files before it gets to the point where it is forked.
        for (const [path, text] of files) copy.write(path, text);
        const goal = { files: project.layout.sources, collection: true, test: 0 };
        const stop = await worker.advance(goal).catch(unlessStreamEnded);
        if (stop && !stop.hasThreads && !stop.hasOpenedSource) forking = { files, worker };
      }
      return worker;
    }

    async function run(request: RunRequest): Promise<TestRun> {
      const { files, mutated = [], measure, reverse } = request;
      const only = request.wholeSuite ? undefined : (request.only ?? [...files.keys()]);
      writeFileSync(report, "");
      const worker = await workerFor(request);
      const { observation, outcome } = await observe(
        worker,
        { only, reverse, fork: forking && { explain: request.explain ?? !request.mutated } },
        { files: new Map([...files, ...mutated]), comparesRows: !request.mutated },
      );
      const wroteOutside = outcome.events.some(
        ({ kind, detail }) => (kind === "created" || kind === "changed") && detail !== report,
      );
      // A plain command's failure can be laid on a new file only if there is no other.
      const paths = [...files.keys()];
      const culprit = (paths.length === 1 && paths[0]) || "";
      return {
        tests: isOpaque ? asTestsOf(paths, observation.tests) : observation.tests,
        failures: observation.failures.map(({ test, message }) => ({
          test: isOpaque ? culprit : test,
          message: message.replaceAll(`${copy.root}/`, "").trim(),
        })),
        finished: observation.finished !== undefined,
        timedOut: outcome.ending === "timeout",
        lastTest: outcome.lastTest,
        output: outcome.output,
        refusedWrites: outcome.events.flatMap(({ kind, detail }) =>
          kind === "denied" ? detail : [],
        ),
        changedTables: outcome.changedTables,
        leftFiles: wroteOutside || (outcome.leftFiles === true && !measure),
        collectSeconds: observation.collected?.seconds ?? 0,
        peakBytes: observation.finished?.peakBytes ?? 0,
        measurement: readJson(report, measurementSchema),
      };
    }

    const setLimits: TestRunner["setLimits"] = (timings, slowdown) => {
      pool.limits = timings && limitsFor(project, timings, slowdown);
    };
    try {
      return await work({ run, setLimits, isOpaque });
    } finally {
      await forking?.worker.endStream();
    }
  });
}
