import { writeFileSync } from "node:fs";
import { Helper } from "../../system/helper.js";
import { type Environment, helperCommand } from "../../system/process.js";
import { removeForcibly } from "../../workspace/mirror.js";
import type { GuardEvent, WorkingCopy } from "../../workspace/working-copy.js";
import { type Files, failureOf, type Outcome } from "./outcome.js";
import {
  type Conditions,
  type Goal,
  type Reply,
  type ReplyOf,
  replySchema,
  type Trial,
} from "./protocol.js";
import { lastNote, Watchdog } from "./watchdog.js";

export type Stop = ReplyOf<"stopped">;

/** A fork made here lacks the stream's threads, and shares its connections and child processes. */
export const isBusy = ({ hasThreads, hasResources }: Stop) => hasThreads || hasResources;

export interface RunOptions {
  files?: Files;
  /** Whether a new process is to tell which tables it has left changed. */
  comparesRows?: boolean;
  /** Gets the reports of an observed run. */
  onReply?: (reply: Reply) => void;
}

export interface WorkerSetting {
  conditions(): Conditions;
  variables: Environment;
  signal?: AbortSignal;
  /** Hears several times a second which test is running. */
  onTick?: (test: string) => void;
  beforeStart?: () => Promise<void>;
  /** Whether it may use a process that was started ahead. */
  mayBeWarm?: boolean;
}

/** A stream that ended before it came to its goal. */
export class StreamEnded extends Error {
  constructor(
    /** Absent if it collected other tests than the baseline, or failed outside any test. */
    readonly test: string | undefined,
    readonly wasBranch = false,
  ) {
    super("the stream ended early");
  }
}

export function unlessStreamEnded(error: unknown): undefined {
  if (error instanceof StreamEnded) return undefined;
  throw error;
}

/** Caches, and temporary files with random names. */
const HARMLESS_LEFTOVER =
  /(^|\/)(\.pytest_cache|\.hypothesis|__pycache__)(\/|$)|^\/.*\/(pytest-of-|tmp)[^/]*$/;

/** Only a stream needs the baseline's lists of tests. */
const NEW_ORDER = { order: undefined, direct: undefined };

interface Stream {
  helper: Promise<Helper>;
  /** For a stream that was started early, until it is given the baseline's order. */
  isReady?: Promise<boolean>;
  stop?: Stop;
  /** Where the stream's parent waits, if this is a branch. */
  trunk?: Stop;
  events: GuardEvent[];
}

/** Runs tests in one working copy: in a new process, or in forks of a stream. */
export class Worker {
  /** What it is working on, for the progress display. */
  task: string | undefined;
  private stream: Stream | undefined;

  constructor(
    readonly copy: WorkingCopy,
    private readonly setting: WorkerSetting,
  ) {}

  /** Where its stream is waiting, if it has one. */
  get stop(): Stop | undefined {
    return this.stream?.stop;
  }

  get hasStream(): boolean {
    return this.stream !== undefined;
  }

  private async start(request: object): Promise<Helper> {
    const { conditions, variables, signal, mayBeWarm } = this.setting;
    if (this.setting.beforeStart) await this.setting.beforeStart();
    writeFileSync(this.copy.progressPath, "");
    const options = { ...this.copy.processOptions(variables), signal, mayBeWarm };
    const command = helperCommand(this.copy.python, "runner.main");
    const helper = await Helper.ofCommand("tests", command, options);
    helper.send({ ...conditions(), ...request });
    return helper;
  }

  private async watched<T>(work: (watchdog: Watchdog) => Promise<T>): Promise<T> {
    const watchdog = new Watchdog(
      this.copy.progressPath,
      (test) => this.setting.onTick?.(test),
      () => this.copy.isCopyingDatabase,
    );
    return work(watchdog).finally(() => watchdog.stop());
  }

  /** Runs a trial in a new process. */
  async run(trial: Trial, options: RunOptions = {}): Promise<Outcome> {
    await this.endStream();
    for (const [path, content] of options.files ?? []) this.copy.write(path, content);
    const helper = await this.start({ ...trial, ...NEW_ORDER });
    try {
      const outcome = await this.follow(helper, options);
      for (const path of options.files?.keys() ?? []) this.copy.restoreFile(path);
      const events = this.copy.takeEvents();
      const changedTables = options.comparesRows ? await this.copy.changedTables() : undefined;
      const leftFiles = this.copy.restore().some((path) => !HARMLESS_LEFTOVER.test(path));
      if (options.files || outcome.failed !== undefined) removeCreated(events);
      return { ...outcome, events, leftFiles, changedTables };
    } finally {
      await helper.stop();
    }
  }

  /** Runs a trial in a fork of the stream, where that is waiting. */
  async fork(trial: Trial, options: RunOptions = {}): Promise<Outcome> {
    if (!this.stream?.stop) throw new Error("there is no stream to fork");
    const helper = await this.stream.helper;
    const files = [...(options.files?.keys() ?? [])];
    for (const [path, content] of options.files ?? []) this.copy.write(path, content);
    helper.send({ type: "fork", ...trial, files, limits: this.setting.conditions().limits });
    const outcome = await this.follow(helper, options);
    for (const path of files) this.copy.restoreFile(path);
    removeCreated(outcome.events);
    return outcome;
  }

  /** Reads the replies of a process or a fork, up to its end. */
  private follow(helper: Helper, { onReply }: RunOptions): Promise<Outcome> {
    return this.watched(async (watchdog) => {
      const started = performance.now();
      let firstFailure: ReplyOf<"failure"> | undefined;
      let result: ReplyOf<"result"> | undefined;
      let reply = await helper.receive(replySchema);
      for (; reply && reply.type !== "ended"; reply = await helper.receive(replySchema)) {
        if (reply.type === "failure") firstFailure = reply;
        else if (reply.type === "result") result = reply;
        else onReply?.(reply);
      }
      if (!reply && this.stream) throw new StreamEnded(undefined);
      const ending = reply ?? { ...(await helper.process.ended), events: [] };
      const [{ code }, wasIdle] = [ending, watchdog.hasKilled];
      // A test can end the process early with code 0.
      const isAccounted = firstFailure || (code === 0 && result);
      const { test: lastTest = "", isEnding } = isAccounted ? {} : lastNote(this.copy.progressPath);
      return {
        ...{ output: "", ...result, ...ending, events: this.copy.withoutInputs(ending.events) },
        ...failureOf({ code, wasIdle, firstFailure, lastTest, isEnding }),
        ...{ wasIdle, lastTest, seconds: (performance.now() - started) / 1000 },
      };
    });
  }

  /** Starts a stream that collects the tests while the baseline is still running. */
  startEarly(): void {
    const helper = this.start({ goal: { test: 0 }, isEarly: true, ...NEW_ORDER });
    // Whatever goes wrong here does so again when the stream is needed, and is handled there.
    const reply = helper.then((started) => started.receive(replySchema)).catch(() => undefined);
    this.stream = { helper, isReady: reply.then((first) => first?.type === "ready"), events: [] };
  }

  /**
   * Moves the stream on to a goal, or starts one. With `asBranch` a fork of it goes on, so that
   * `rewind` can come back here.
   */
  async advance(goal: Goal, asBranch = false): Promise<Stop> {
    const { isReady } = this.stream ?? {};
    if (isReady && (goal.files || !(await this.watched(() => isReady)))) await this.endStream();
    const conditions = this.setting.conditions();
    if (!this.stream) this.stream = { helper: this.start({ goal }), events: [] };
    else if (this.stream.isReady) (await this.stream.helper).send(conditions);
    else {
      if (asBranch) this.stream.trunk = this.stream.stop;
      const type = asBranch ? "fork" : "advance";
      (await this.stream.helper).send({ type, goal, limits: conditions.limits });
    }
    return this.nextStop(this.stream);
  }

  private async nextStop(stream: Stream): Promise<Stop> {
    stream.stop = stream.isReady = undefined;
    const helper = await stream.helper;
    const reply = await this.watched(() => helper.receive(replySchema));
    if (reply?.type === "stopped") {
      stream.events.push(...this.copy.withoutInputs(reply.events));
      stream.stop = reply;
      return reply;
    }
    const test = reply?.type === "failure" ? reply.test : lastNote(this.copy.progressPath).test;
    // After a failure the suite tears its fixtures down.
    if (reply?.type === "failure") await this.follow(helper, {}).catch(unlessStreamEnded);
    await this.endStream();
    throw new StreamEnded(test || undefined, stream.trunk !== undefined);
  }

  /** Ends a branch, which puts the stream back where that began. False if there is none. */
  async rewind(isOrderly: boolean): Promise<boolean> {
    const { stream } = this;
    if (!stream?.trunk || !stream.stop) return false;
    const helper = await stream.helper;
    helper.send({ type: "leave", isOrderly: isOrderly || stream.stop.hasResources });
    removeCreated((await this.follow(helper, {})).events);
    [stream.stop, stream.trunk] = [stream.trunk, undefined];
    return true;
  }

  /** With `isOrderly`, the stream first tears down what it has set up, such as a test database. */
  async endStream(isOrderly = false): Promise<void> {
    const { stream } = this;
    const helper = await stream?.helper.catch(() => undefined);
    if (stream?.stop && (isOrderly || stream.stop.hasResources) && helper) {
      helper.send({ type: "leave", isOrderly: true });
      await this.follow(helper, {}).catch(() => {});
    }
    this.stream = undefined;
    if (!stream) return;
    await helper?.stop();
    removeCreated([...stream.events, ...this.copy.takeEvents()]);
    this.copy.restore();
  }
}

/** What a run made outside its copy would be there for the next one to find. */
function removeCreated(events: readonly GuardEvent[]): void {
  for (const { kind, detail } of events) if (kind === "created") removeForcibly(detail);
}
