import type { Context } from "../model/context.js";
import { digest } from "../model/digest.js";
import { throwIfAborted } from "../model/errors.js";
import { isIndependent, type Suite } from "../model/suite.js";
import { pytestArguments } from "../project/project.js";
import type { Session } from "../workspace/session.js";
import type { Workspace } from "../workspace/workspace.js";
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

/** The latest point at which a suite can be forked: before a test, before an import, or nowhere. */
export type Level = "test" | "import" | "process";

/** The workers of a run, and the conditions that they share. */
export class Pool {
  level: Level;
  /** Tests that decide nothing. */
  readonly skip = new Set<string>();
  limits: Limits | undefined;
  /** The paths outside the copy that runs may change. `null` allows all, for the baseline. */
  writes: readonly string[] | null = null;
  /** The positions of the tests that leave nothing behind, for as long as that is believed. */
  independent: number[] = [];
  private order: string[] | undefined;
  private usesServices = false;
  private readonly started = new Map<number, Worker>();

  constructor(
    readonly workspace: Workspace,
    readonly pytestArguments: string[],
    public jobs: number,
    mayFork: boolean,
    readonly context: Context,
  ) {
    this.level = mayFork && workspace.project.interpreter.canFork ? "test" : "process";
  }

  /** Takes on what the baseline has shown. */
  adopt(suite: Suite, slowdown = 1): void {
    this.limits = limitsFor(this.workspace.project, suite, slowdown);
    this.writes = suite.writes;
    this.order = suite.tests.map(({ id }) => id);
    this.usesServices = suite.usesServices;
    this.independent = suite.usesServices
      ? []
      : suite.tests.flatMap((test, position) => (isIndependent(test) ? position : []));
    for (const test of [...suite.flaky, ...suite.failing]) this.skip.add(test);
  }

  conditions(): Conditions {
    const { limits, order, independent } = this;
    return { arguments: this.pytestArguments, skip: [...this.skip], limits, order, independent };
  }

  worker(index = 0): Worker {
    const copy = this.workspace.copy(index);
    copy.allowWrites(this.writes);
    const existing = this.started.get(index);
    if (existing?.copy === copy) return existing;
    // pytest-django adds this to the name of its test database.
    const variables = index > 0 && this.hasDjango ? { TOX_PARALLEL_ENV: `job${index}` } : {};
    const worker = new Worker(
      copy,
      () => this.conditions(),
      variables,
      this.context,
      index < WARM_WORKERS,
    );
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
    if (this.jobs === 1 || this.level !== "test") return;
    const worker = this.worker(1);
    worker.copy.allowWrites(this.writes ?? []);
    void worker.startStream();
  }

  get hasIndependentTests(): boolean {
    return this.independent.length > 0;
  }

  get hasDjango(): boolean {
    const { interpreter, layout } = this.workspace.project;
    return interpreter.packages.has("pytest-django") || layout.needsPytestDjango;
  }

  /** Those with a stream come first. */
  workers(most = this.jobs): Worker[] {
    const hasStream = (index: number) => Number(this.started.get(index)?.hasStream ?? false);
    return Array.from({ length: this.jobs }, (_, index) => index)
      .sort((a, b) => hasStream(b) - hasStream(a))
      .slice(0, most)
      .map((index) => this.worker(index));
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
    await allFinished(Array.from({ length: this.jobs }, (_, index) => serve(index)));
  }

  /** Gives up the latest forking point. */
  stepBack(reason: string): void {
    if (this.level === "process") return;
    this.level = this.level === "test" ? "import" : "process";
    const way =
      this.level === "import"
        ? "Each mutant imports the project anew"
        : "Each mutant gets a new process";
    this.context.onNotice?.(`${way}, which is slower: ${reason}.`);
  }

  useOneJob(reason: string): void {
    if (this.jobs > 1) this.context.onNotice?.(`Using one job: ${reason}.`);
    this.jobs = 1;
  }

  async endStreams(): Promise<void> {
    await allFinished(
      [...this.started.values()].map((worker) =>
        worker.endStream(this.usesServices || worker.stop?.hasResources),
      ),
    );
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
  const workspace = await session.workspace();
  const pool = new Pool(workspace, args, session.jobs(jobs), mayFork, session.context);
  try {
    return await work(pool);
  } finally {
    await pool.endStreams();
  }
}
