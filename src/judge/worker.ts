import { writeFileSync } from "node:fs";
import type { Context } from "../model/context.js";
import { Helper } from "../system/helper.js";
import { type Environment, helperCommand } from "../system/process.js";
import { removeForcibly } from "../workspace/mirror.js";
import type { GuardEvent, WorkingCopy } from "../workspace/working-copy.js";
import { type Files, failureOf, type Outcome } from "./outcome.js";
import {
  type Conditions,
  type Goal,
  type Reply,
  type ReplyOf,
  replySchema,
  type Selection,
  type Trial,
  type Update,
} from "./protocol.js";
import { lastNote, Watchdog } from "./watchdog.js";

export type Stop = ReplyOf<"stopped">;

export interface RunOptions {
  files?: Files;
  /** Gets the reports of an observed run. */
  onReply?: (reply: Reply) => void;
}

/** A stream that ended before it came to its goal. */
export class StreamEnded extends Error {
  /** With no test, it collected other tests than the baseline, or failed outside any test. */
  constructor(readonly test: string | undefined) {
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

/** Only a stream needs the baseline's list of tests. */
const IN_OWN_ORDER = { order: undefined, independent: undefined };

/** Each costs a second run, so after this many the worker takes no more shortcuts outside batches. */
const MOST_UNCLEAR_RUNS = 5;

/** Runs pytest in one working copy: in a new process, or in forks of a stream. */
export class Worker {
  private stream: { helper: Helper; stop?: Stop; events: GuardEvent[] } | undefined;
  private unclearRuns = 0;
  /** A stream that has no goal yet. */
  private early: { helper: Promise<Helper | undefined>; isReady: Promise<boolean> } | undefined;

  constructor(
    readonly copy: WorkingCopy,
    private readonly conditions: () => Conditions,
    private readonly variables: Environment,
    private readonly context: Context,
    /** Whether our own ways to run pytest may use a process that was started ahead. */
    private readonly mayBeWarm = false,
  ) {}

  /** Where its stream is waiting, if it has one. */
  get stop(): Stop | undefined {
    return this.stream?.stop;
  }

  get hasStream(): boolean {
    return Boolean(this.stream ?? this.early);
  }

  /** `python -m pytest -x` and nothing else. */
  runPlain(files?: Files): Promise<Outcome> {
    const plugin = ["-p", "_mutsieve.runner.plain", "-x"];
    const command = [this.copy.python, "-m", "pytest", ...plugin, ...this.conditions().arguments];
    return this.runProcess(() => this.start(command, IN_OWN_ORDER, false), { files });
  }

  /** A new process that reports each test, and goes on whatever fails. */
  runObserved(
    request: Selection & { trace?: boolean; update?: Update },
    options: RunOptions,
  ): Promise<Outcome> {
    const command = helperCommand(this.copy.python, "runner.observed");
    return this.runProcess(() => this.start(command, { ...request, ...IN_OWN_ORDER }), options);
  }

  private async start(
    command: string[],
    request: object,
    mayBeWarm = this.mayBeWarm,
  ): Promise<Helper> {
    writeFileSync(this.copy.progressPath, "");
    const options = { ...this.copy.processOptions(this.variables), signal: this.context.signal };
    const helper = await Helper.ofCommand("pytest", command, { ...options, mayBeWarm });
    helper.send({ ...this.conditions(), ...request });
    return helper;
  }

  private async runProcess(start: () => Promise<Helper>, options: RunOptions): Promise<Outcome> {
    await this.endStream();
    for (const [path, content] of options.files ?? []) this.copy.write(path, content);
    const helper = await start();
    try {
      const outcome = await this.follow(helper, options);
      for (const path of options.files?.keys() ?? []) this.copy.restoreFile(path);
      const events = this.copy.takeEvents().filter(({ kind }) => kind !== "dirty");
      const left = this.copy.restore().filter((path) => !HARMLESS_LEFTOVER.test(path));
      if (options.files) removeCreated(events);
      return { ...outcome, events, files: left.join() };
    } finally {
      await helper.stop();
    }
  }

  /** Reads the replies of a process or a fork, up to its end. */
  private async follow(helper: Helper, { onReply }: RunOptions, isBatch = false): Promise<Outcome> {
    const [started, watchdog] = [performance.now(), new Watchdog(this.copy.progressPath, isBatch)];
    let firstFailure: ReplyOf<"failure"> | undefined;
    let result: ReplyOf<"result"> | undefined;
    let reply: Reply | undefined;
    try {
      for (reply = await helper.receive(replySchema); reply && reply.type !== "ended"; ) {
        if (reply.type === "failure") firstFailure = reply;
        else if (reply.type === "result") result = reply;
        else onReply?.(reply);
        reply = await helper.receive(replySchema);
      }
      if (!reply && helper === this.stream?.helper) throw new StreamEnded(undefined);
      const ending = reply ?? { ...(await helper.process.ended), events: [], files: "" };
      const [{ code }, wasIdle] = [ending, watchdog.hasKilled];
      // A test can end the process early with code 0.
      const isAccounted = firstFailure || (code === 0 && result);
      const note = isAccounted ? undefined : lastNote(this.copy.progressPath);
      const lastTest = note?.test ?? "";
      const failure = failureOf({
        code,
        wasIdle,
        firstFailure,
        lastTest,
        isEnding: note?.isEnding,
      });
      const seconds = (performance.now() - started) / 1000;
      return { output: "", ...result, ...ending, ...failure, wasIdle, lastTest, seconds };
    } finally {
      watchdog.stop();
    }
  }

  private startAt(goal: Goal, isEarly = false): Promise<Helper> {
    return this.start(helperCommand(this.copy.python, "runner.stream"), { goal, isEarly });
  }

  /** Starts a stream that collects the tests and then waits for a goal. True once it does. */
  startStream(): Promise<boolean> {
    // Whatever goes wrong here does so again when the stream is needed, and is handled there.
    const helper = this.startAt({ test: 0 }, true).catch(() => undefined);
    const reply = helper.then((started) => started?.receive(replySchema)).catch(() => undefined);
    this.early = { helper, isReady: reply.then((first) => first?.type === "ready") };
    return this.early.isReady;
  }

  private async streamFor(goal: Goal) {
    const { stream, early } = this;
    if (stream) {
      stream.stop = undefined;
      stream.helper.send({ type: "advance", goal, limits: this.conditions().limits });
      return stream;
    }
    const isUsable = !goal.files && !goal.collection && (await early?.isReady);
    const helper = isUsable ? await early?.helper : await this.endStream().then(() => undefined);
    helper?.send({ ...this.conditions(), goal });
    this.early = undefined;
    this.stream = { helper: helper ?? (await this.startAt(goal)), events: [] };
    return this.stream;
  }

  /** Moves the stream on to a goal, or starts one. It cannot go back. */
  async advance(goal: Goal): Promise<Stop> {
    const stream = await this.streamFor(goal);
    const watchdog = new Watchdog(this.copy.progressPath);
    const reply = await stream.helper.receive(replySchema).finally(() => watchdog.stop());
    if (reply?.type === "stopped") {
      stream.events.push(...reply.events);
      stream.stop = reply;
      return reply;
    }
    const test = reply?.type === "failure" ? reply.test : lastNote(this.copy.progressPath).test;
    if (reply?.type === "failure") await this.drain(stream.helper);
    await this.endStream();
    throw new StreamEnded(test || undefined);
  }

  /** Runs a trial in a fork of the stream, where that is waiting. */
  async fork(trial: Trial, options: RunOptions = {}): Promise<Outcome> {
    const isPlain = trial.observe || trial.sharesResources || !options.files?.size;
    if (!isPlain && trial.mayUseShortcut !== false && this.unclearRuns < MOST_UNCLEAR_RUNS) {
      const outcome = await this.forkOnce({ ...trial, mayUseShortcut: true }, options);
      if (!outcome.isUnclear) return outcome;
      this.unclearRuns++;
    }
    return this.forkOnce({ ...trial, mayUseShortcut: false }, options);
  }

  private async forkOnce(trial: Trial, options: RunOptions): Promise<Outcome> {
    if (!this.stream?.stop) throw new Error("there is no stream to fork");
    const { helper } = this.stream;
    const files = [...(options.files ?? [])];
    for (const [path, content] of files) this.copy.write(path, content);
    const paths = files.map(([path]) => path);
    helper.send({ type: "trial", ...trial, files: paths, limits: this.conditions().limits });
    const outcome = await this.follow(helper, options, Boolean(trial.batch));
    for (const path of paths) this.copy.restoreFile(path);
    removeCreated(outcome.events);
    return outcome;
  }

  /** Lets pytest tear its fixtures down. */
  private async drain(helper: Helper): Promise<void> {
    const watchdog = new Watchdog(this.copy.progressPath);
    await helper.process.ended.finally(() => watchdog.stop());
  }

  /** With `isOrderly`, the stream first tears down what it has set up, such as a test database. */
  async endStream(isOrderly = false): Promise<void> {
    const helper = await this.early?.helper;
    const stream = helper ? { helper, stop: undefined, events: [] } : this.stream;
    this.stream = this.early = undefined;
    if (!stream) return;
    if (isOrderly && stream.stop) {
      stream.helper.send({ type: "leave" });
      await this.drain(stream.helper);
    }
    await stream.helper.stop();
    removeCreated([...stream.events, ...this.copy.takeEvents()]);
    this.copy.restore();
  }
}

/** What a run made outside its copy would be there for the next one to find. */
function removeCreated(events: readonly GuardEvent[]): void {
  for (const { kind, detail } of events) if (kind === "created") removeForcibly(detail);
}
