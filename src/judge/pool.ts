import { realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import type { Context } from "../model/context.js";
import { pytestArguments } from "../project/project.js";
import type { Session } from "../workspace/session.js";
import type { Workspace } from "../workspace/workspace.js";
import type { Level, Limits, Trial } from "./protocol.js";
import { type Outcome, type TrialOptions, Worker } from "./worker.js";

/** Waits for all, so that nothing is still running when the first failure is thrown. */
export async function allFinished<T>(work: Promise<T>[]): Promise<T[]> {
  await Promise.allSettled(work);
  return Promise.all(work);
}

/** The workers of a run, and the conditions that all their trials share. */
export class Pool {
  /** The latest point at which this suite can be forked. */
  level: Level;
  /** Tests that decide nothing. */
  readonly skip = new Set<string>();
  limits: Limits | undefined;
  /** Narrows what the zygotes collect. */
  onlyCollect: string[] | undefined;
  private allowed: string[] | null = null;
  private readonly started = new Map<number, Worker>();

  constructor(
    readonly workspace: Workspace,
    private readonly pytestArguments: string[],
    public jobs: number,
    mayFork: boolean,
    readonly context: Context,
  ) {
    this.level = mayFork && workspace.project.interpreter.canFork ? "collected" : "process";
  }

  worker(index = 0): Worker {
    const copy = this.workspace.copy(index);
    copy.allowWrites(this.allowed);
    const existing = this.started.get(index);
    if (existing?.copy === copy) return existing;
    // The first worker has no id, so that one job is exactly plain pytest.
    const variables =
      index === 0
        ? {}
        : { PYTEST_XDIST_WORKER: `gw${index}`, PYTEST_XDIST_WORKER_COUNT: String(this.jobs) };
    const worker = new Worker(copy, this.pytestArguments, variables, this.context);
    this.started.set(index, worker);
    return worker;
  }

  workers(most = this.jobs): Worker[] {
    return Array.from({ length: Math.min(most, this.jobs) }, (_, index) => this.worker(index));
  }

  /** From now on, trials may write outside their copy only to these places and the temporary folder. */
  restrictWrites(places: string[]): void {
    this.allowed = [realpathSync(tmpdir()), ...places];
    for (const { copy } of this.started.values()) copy.allowWrites(this.allowed);
  }

  /** The level that is used when `wanted` is asked for. */
  available(wanted: Level): Level {
    return wanted === "collected" || this.level === "process" ? this.level : wanted;
  }

  /** Gives up the latest forking point. */
  stepBack(reason: string): void {
    this.level = this.level === "collected" ? "import" : "process";
    const way =
      this.level === "import"
        ? "Each mutant imports the project anew"
        : "Each mutant gets a new process";
    this.context.onNotice?.(`${way}, which is slower: ${reason}.`);
  }

  async prepare(worker: Worker, wanted: Level): Promise<Level> {
    const level = this.available(wanted);
    const obstacle = await worker.prepare(level, {
      skip: [...this.skip],
      onlyCollect: this.onlyCollect,
    });
    if (obstacle === undefined) return level;
    if (this.available(wanted) === level) this.stepBack(`${obstacle} where mutsieve would fork`);
    return this.prepare(worker, wanted);
  }

  async run(worker: Worker, wanted: Level, trial: Trial, options?: TrialOptions): Promise<Outcome> {
    const level = await this.prepare(worker, wanted);
    const shared = { skip: [...this.skip], limits: this.limits, onlyCollect: this.onlyCollect };
    return worker.run(level, { ...shared, ...trial }, options);
  }

  async useOneJob(reason: string): Promise<void> {
    this.context.onNotice?.(`Using one job: ${reason}.`);
    this.jobs = 1;
    await this.stop();
  }

  async stop(): Promise<void> {
    await allFinished([...this.started.values()].map((worker) => worker.stop()));
  }
}

export interface PoolOptions {
  jobs?: number;
  mayFork: boolean;
  /** Added to the project's own pytest arguments. */
  pytestArgs?: string[];
}

export async function withPool<T>(
  session: Session,
  { jobs, mayFork, pytestArgs = [] }: PoolOptions,
  work: (pool: Pool) => Promise<T>,
): Promise<T> {
  const args = [...pytestArguments(session.project), ...pytestArgs];
  const pool = new Pool(
    await session.workspace(),
    args,
    session.jobs(jobs),
    mayFork,
    session.context,
  );
  try {
    return await work(pool);
  } finally {
    await pool.stop();
  }
}
