import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { type Failure, type Observed, observe } from "../judge/observation.js";
import type { Pool } from "../judge/pool.js";
import { type Files, Worker } from "../judge/worker.js";
import { pytestArguments } from "../project/project.js";
import { readJson } from "../system/files.js";
import { type Measurement, measurementSchema } from "./coverage.js";

export interface BenchRun extends Observed {
  /** With the working copy's path taken out of their messages. */
  failures: Failure[];
  /** Changes that the write guard refused. */
  refused: string[];
  measurement: Measurement | undefined;
}

export interface BenchOptions {
  withSuite?: boolean;
  measures?: boolean;
  /** Each repeat has other hashes, and every second one runs backwards. */
  repeat?: number;
}

/** Runs new test files with real pytest: in a new process, in the working copy, under the guard. */
export class Bench {
  private readonly reportPath: string;

  constructor(
    readonly pool: Pool,
    private readonly measured: string,
  ) {
    this.reportPath = join(pool.workspace.folder, "coverage.json");
    pool.restrictWrites([this.reportPath]);
  }

  async run(files: Files, options: BenchOptions = {}): Promise<BenchRun> {
    const { withSuite = false, measures = false, repeat = 0 } = options;
    const { pool, reportPath } = this;
    const { project } = pool.workspace;
    const { copy } = pool.worker();
    const paths = [...files.keys()];
    // Where the project has tests, the new file must be found as they are.
    const named = withSuite && project.layout.testFiles.length > 0 ? [] : paths;
    const args = [
      ...pytestArguments(project),
      ...[`--rootdir=${copy.root}`, "--tb=short", "--color=no"],
      ...(measures ? ["-p", "_mutsieve.author.measure"] : []),
      ...named.map((path) => `./${path}`),
    ];
    const variables = {
      PYTHONHASHSEED: String(repeat),
      MUTSIEVE_MEASURE: join(copy.root, this.measured),
      MUTSIEVE_MEASURE_REPORT: reportPath,
      // The default from Python 3.14 on cannot tell one test from another.
      COVERAGE_CORE: "ctrace",
    };
    writeFileSync(reportPath, "");
    const trial = {
      explain: true,
      reverse: repeat % 2 === 1,
      onlyCollect: withSuite ? undefined : paths,
    };
    const worker = new Worker(copy, args, variables, pool.context);
    const observed = await observe(pool, worker, "process", trial, { files });
    return {
      ...observed,
      failures: observed.observation.failures.map(({ test, message }) => ({
        test,
        message: message.replaceAll(`${copy.root}/`, "").trim(),
      })),
      refused: observed.outcome.events.flatMap(({ kind, detail }) =>
        kind === "denied" ? detail : [],
      ),
      measurement: readJson(reportPath, measurementSchema),
    };
  }
}
