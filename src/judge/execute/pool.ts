import { freemem } from "node:os";
import type { Context, Progress } from "../../model/context.js";
import { digest } from "../../model/digest.js";
import { throwIfAborted } from "../../model/errors.js";
import { Profile } from "../../model/profile.js";
import type { Suite } from "../../model/suite.js";
import { shortened } from "../../model/wording.js";
import { driverArguments } from "../../project/project.js";
import { resetServices } from "../../workspace/reset.js";
import type { Session } from "../../workspace/session.js";
import type { Allowance } from "../../workspace/working-copy.js";
import type { Workspace } from "../../workspace/workspace.js";
import { limitsFor } from "./limits.js";
import type { Conditions, Limits } from "./protocol.js";
import { Worker } from "./worker.js";

/** Waits for all, so that nothing is still running when the first failure is thrown. */
export async function allFinished<T>(work: Promise<T>[]): Promise<T[]> {
  await Promise.allSettled(work);
  return Promise.all(work);
}

/** One runs the baseline, and one collects the tests meanwhile. */
const WARM_WORKERS = 2;

/** A suite that mostly waits gets up to this many workers for each job. */
const MOST_WORKERS_PER_JOB = 8;
/** A stream, its branch and a fork. */
const PROCESSES_OF_A_WORKER = 3;
/** After this long with no progress, the display says what is running. */
const SILENCE_MS = 2000;
const LONGEST_ID = 100;

/** The workers of a run, and the conditions that they share. */
export class Pool {
  readonly mayFork: boolean;
  /** Tests that decide nothing. */
  readonly skip = new Set<string>();
  limits: Limits | undefined;
  /** The baseline may do anything that the tests do. */
  allowance: Allowance = { writes: null };
  private tests: Pick<Conditions, "order" | "direct"> = {};
  private usesServices = false;
  private last = { progress: { stage: "Running the tests" } as Progress, at: performance.now() };
  private readonly started = new Map<number, Worker>();

  constructor(
    readonly workspace: Workspace,
    readonly driverArguments: string[],
    public jobs: number,
    mayFork: boolean,
    readonly context: Context,
    readonly profile = new Profile(),
  ) {
    const { interpreter, layout, settings } = workspace.project;
    // What reset_command puts back is the state before the suite, and not that at a later test.
    const needsNewProcesses = layout.tests.driver === "command" || settings.reset_command;
    this.mayFork = mayFork && interpreter.canFork && !needsNewProcesses;
    if (settings.reset_command) this.jobs = 1;
  }

  /** Takes on what the baseline has shown. */
  adopt(suite: Suite): void {
    this.limits = limitsFor(this.workspace.project, suite);
    this.allowance = { writes: suite.writes, servers: suite.addresses };
    const direct = suite.tests.flatMap(({ id, directSeconds }) =>
      directSeconds === undefined ? [] : id,
    );
    this.tests = { order: suite.tests.map(({ id }) => id), direct };
    this.usesServices = suite.usesServices;
    // A worker that only waits needs no core, unless it waits for a database. With one job, the
    // user wants one run at a time.
    const waitsIdly = !suite.usesServices && !this.workspace.postgres.areUsed;
    if (this.jobs > 1 && this.mayFork && waitsIdly) {
      const fitting = freemem() / (this.jobs * PROCESSES_OF_A_WORKER * suite.peakBytes);
      const each = Math.min(MOST_WORKERS_PER_JOB, 1 / suite.busyShare, fitting);
      this.jobs *= Math.max(1, Math.floor(each));
    }
    for (const test of [...suite.flaky, ...suite.failing]) this.skip.add(test);
  }

  conditions(): Conditions {
    const { limits, tests } = this;
    return {
      ...this.workspace.project.layout.tests,
      arguments: this.driverArguments,
      skip: [...this.skip],
      limits,
      ...tests,
    };
  }

  report(progress: Progress): void {
    this.last = { progress, at: performance.now() };
    this.context.onProgress?.(progress);
  }

  private reportRunning({ task }: Worker, test: string): void {
    if (performance.now() - this.last.at < SILENCE_MS) return;
    const running = `${shortened(test, LONGEST_ID) || "the collection of the tests"}${task ? `, for ${task}` : ""}`;
    this.report({ ...this.last.progress, running });
  }

  worker(index = 0): Worker {
    const copy = this.workspace.copy(index);
    copy.allow(this.allowance);
    const existing = this.started.get(index);
    if (existing?.copy === copy) return existing;
    // pytest-django and the unittest driver add this to the name of a test database, as on MySQL.
    const variables = index > 0 && this.hasDjango ? { TOX_PARALLEL_ENV: `job${index}` } : {};
    const worker: Worker = new Worker(copy, {
      conditions: () => this.conditions(),
      variables,
      signal: this.context.signal,
      onTick: (test) => this.reportRunning(worker, test),
      beforeStart: () => resetServices(this.workspace.project, this.context),
      mayBeWarm: index < WARM_WORKERS,
    });
    this.started.set(index, worker);
    return worker;
  }

  /** Stands for the paths that decide where the tests import the project from. */
  get place(): string {
    const { root, interpreter } = this.workspace.project;
    return digest(root, interpreter.executable, this.workspace.folder);
  }

  /** Has the second worker collect the tests while the first one runs some with no mutant. */
  startOneStream(): void {
    if (this.jobs === 1 || !this.mayFork) return;
    const worker = this.worker(1);
    worker.copy.allow({ writes: [], servers: [] });
    worker.startEarly();
  }

  get hasDjango(): boolean {
    const { interpreter, layout } = this.workspace.project;
    if (layout.tests.driver === "command") return false;
    return interpreter.packages.has("pytest-django") || layout.needsPytestDjango;
  }

  /** Those with a stream come first. */
  workerIndexes(): number[] {
    const hasStream = (index: number) => Number(this.started.get(index)?.hasStream ?? false);
    const indexes = Array.from({ length: this.jobs }, (_, index) => index);
    return indexes.sort((a, b) => hasStream(b) - hasStream(a));
  }

  /** Has the workers take items from a queue, to which the work may add, until it is empty. */
  async drain<T>(queue: T[], work: (worker: Worker, item: T) => Promise<void>): Promise<void> {
    let hasFailed = false;
    const serve = async (index: number) => {
      for (let item = queue.shift(); item && !hasFailed; item = queue.shift()) {
        throwIfAborted(this.context.signal);
        await work(this.worker(index), item).catch((error) => {
          hasFailed = true;
          throw error;
        });
      }
    };
    await allFinished(this.workerIndexes().map(serve));
  }

  useOneJob(reason: string): void {
    if (this.jobs > 1) this.context.onNotice?.(`Using one job: ${reason}.`);
    this.jobs = 1;
  }

  async endStreams(): Promise<void> {
    await allFinished(
      [...this.started.values()].map((worker) => worker.endStream(this.usesServices)),
    );
  }
}

export interface PoolOptions {
  jobs?: number;
  mayFork: boolean;
  /** Added to the project's test command. */
  pytestArgs?: string[];
}

export async function withPool<T>(
  session: Session,
  { jobs, mayFork, pytestArgs = [] }: PoolOptions,
  work: (pool: Pool) => Promise<T>,
): Promise<T> {
  const args = [...driverArguments(session.project), ...pytestArgs];
  const workspace = await session.workspace();
  const pool = new Pool(
    workspace,
    args,
    session.jobs(jobs),
    mayFork,
    session.context,
    session.profile,
  );
  try {
    const result = await work(pool);
    await resetServices(session.project, session.context);
    return result;
  } finally {
    await pool.endStreams();
  }
}
