import { writeFileSync } from "node:fs";
import { constants, tmpdir } from "node:os";
import { basename } from "node:path";
import type { Context } from "../model/context.js";
import { isWithin } from "../system/files.js";
import { Helper } from "../system/helper.js";
import type { Environment } from "../system/process.js";
import { removeForcibly } from "../workspace/mirror.js";
import type { GuardEvent, WorkingCopy } from "../workspace/working-copy.js";
import { type Level, type Reply, type ReplyOf, replySchema, type Trial } from "./protocol.js";
import { lastNote, Watchdog } from "./watchdog.js";

/** Files to put in the working copy for one trial, by relative path. */
export type Files = ReadonlyMap<string, string | Uint8Array>;

export interface Outcome extends Omit<ReplyOf<"result">, "type" | "failed"> {
  /** The first test to fail or hang; empty if the run failed outside any test; absent if it passed. */
  failed?: string;
  /** The test that was running when a trial ended early. */
  lastTest: string;
  timedOut: boolean;
  code: number;
  seconds: number;
  events: GuardEvent[];
  /** Whether the tests left files that a later test could find. */
  leftFiles: boolean;
  /** The end of what a new process printed. */
  output: string;
}

export interface TrialOptions {
  files?: Files;
  /** Gets the reports of an observed trial. */
  onReply?: (reply: Reply) => void;
  onOutput?: (text: string) => void;
}

type Ending = { code: number; result?: ReplyOf<"result">; output: string };

/** Bounds what can pile up unseen in a fork that stays. */
const MOST_TRIALS_IN_ONE_FORK = 60;
const { SIGPROF } = constants.signals;
/** Caches, and temporary files with random names. */
const HARMLESS_LEFTOVER = /(^|\/)\.(pytest_cache|hypothesis)(\/|$)|^\/.*\/(pytest-of-|tmp)[^/]*$/;

/** Runs trials one at a time in its working copy, and leaves the copy clean after each. */
export class Worker {
  /** The digest of the state that every fork made after collection starts from. */
  pristineState: string | undefined;
  private zygote: { helper: Helper; level: Level } | undefined;
  /** The trials that a fork which is staying has served. */
  private served = 0;
  /** Whether that fork has written files, of which some must wait until it ends. */
  private hasForkWritten = false;

  constructor(
    readonly copy: WorkingCopy,
    private readonly pytestArguments: string[],
    private readonly variables: Environment,
    private readonly context: Context,
  ) {}

  /** The level that needs no preparation. */
  get level(): Level {
    return this.zygote?.level ?? "process";
  }

  get hasUsedFork(): boolean {
    return this.served > 0 && this.served < MOST_TRIALS_IN_ONE_FORK;
  }

  private async startRunner(
    trial: Trial | undefined,
    onOutput?: (text: string) => void,
  ): Promise<Helper> {
    writeFileSync(this.copy.progressPath, "");
    const options = {
      ...this.copy.processOptions(this.variables),
      signal: this.context.signal,
      onOutput,
    };
    const helper = await Helper.start("runner.main", options);
    helper.send({
      arguments: this.pytestArguments,
      trial: trial && { ...trial, guard: this.copy.guard },
    });
    return helper;
  }

  /** Waits for a zygote to stop at its level. Returns why it could not. */
  private async arrive(helper: Helper, level: Level): Promise<string | undefined> {
    const reply = await helper.receive(replySchema);
    if (reply?.type !== "ready") {
      await helper.stop();
      this.zygote = undefined;
      this.copy.release();
      return reply?.type === "unforkable" ? reply.reason : "pytest did not get as far as the tests";
    }
    this.zygote = { helper, level };
    this.pristineState = reply.state;
    if (this.copy.takeEvents().length > 0) this.copy.hold();
    return undefined;
  }

  /** Gets ready to run trials at a level. Returns why that is not possible. */
  async prepare(level: Level, collection: Trial = {}): Promise<string | undefined> {
    if (this.zygote?.level === level) return undefined;
    await this.dismissFork();
    // What a zygote has put in the copy must not be there for a trial that starts earlier.
    if (this.copy.isHeld && level !== "collected") await this.stop();
    if (level === "process") return undefined;
    if (!this.zygote) {
      return (
        (await this.arrive(await this.startRunner(undefined), "import")) ??
        this.prepare(level, collection)
      );
    }
    const { helper } = this.zygote;
    if (level === "collected") {
      helper.send({ type: "enter", trial: { ...collection, guard: this.copy.guard } });
      return this.arrive(helper, level);
    }
    helper.send({ type: "leave" });
    await helper.expect(replySchema);
    this.zygote.level = level;
    return undefined;
  }

  private async readEnding(helper: Helper, { onReply }: TrialOptions): Promise<Ending> {
    let result: ReplyOf<"result"> | undefined;
    for (
      let reply = await helper.receive(replySchema);
      reply;
      reply = await helper.receive(replySchema)
    ) {
      if (reply.type === "ended") return { code: reply.code, result, output: "" };
      if (reply.type === "result" && reply.stays) return { code: 0, result: reply, output: "" };
      if (reply.type === "result") result = reply;
      else onReply?.(reply);
    }
    if (helper === this.zygote?.helper) {
      await this.stop();
      return { code: 0, output: "" };
    }
    return { ...(await helper.process.ended), result };
  }

  /** The worker must have been prepared for this level. */
  async run(level: Level, trial: Trial, options: TrialOptions = {}): Promise<Outcome> {
    if (!trial.reuse) await this.dismissFork();
    const started = performance.now();
    for (const [path, content] of options.files ?? []) this.copy.write(path, content);
    const zygote = level === "process" ? undefined : this.zygote?.helper;
    zygote?.send({ type: "trial", trial: { ...trial, guard: this.copy.guard } });
    const helper = zygote ?? (await this.startRunner(trial, options.onOutput));
    const watchdog = new Watchdog(this.copy.progressPath);
    try {
      const { code, result, output } = await this.readEnding(helper, options);
      this.served = result?.stays ? this.served + 1 : 0;
      const timedOut = watchdog.hasKilled || code === -SIGPROF || code === 128 + SIGPROF;
      const lastTest = result && code === 0 ? "" : lastNote(this.copy.progressPath).test;
      const failed = result?.failed ?? (code === 0 ? undefined : lastTest);
      const doubt =
        zygote && !result && code === 0 ? "the process ended before its tests did" : result?.doubt;
      const aftermath = this.cleanUp(options.files, result === undefined);
      return {
        ...result,
        ...aftermath,
        failed,
        lastTest,
        doubt,
        timedOut,
        code,
        output,
        seconds: (performance.now() - started) / 1000,
      };
    } finally {
      watchdog.stop();
      if (!zygote) await helper.stop();
    }
  }

  private cleanUp(
    files: Files | undefined,
    mustRestore: boolean,
  ): Pick<Outcome, "events" | "leftFiles"> {
    const events = this.copy.takeEvents();
    for (const path of files?.keys() ?? []) this.copy.restoreFile(path);
    const isDirty =
      mustRestore ||
      (this.hasForkWritten && this.served === 0) ||
      this.copy.isWrittenUnseen ||
      events.some(({ kind }) => kind === "dirty");
    this.hasForkWritten = this.served > 0 && (this.hasForkWritten || isDirty);
    const left = isDirty ? this.copy.restore(this.served > 0) : [];
    // A test that fails before its own clean-up would leave these to fail it next time.
    const strays = events.filter(
      ({ kind, detail }) =>
        kind === "created" &&
        files &&
        isWithin(detail, tmpdir()) &&
        !basename(detail).startsWith("mutsieve-"),
    );
    for (const { detail } of strays) removeForcibly(detail);
    const wroteOutside = events.some(({ kind }) => kind === "created" || kind === "changed");
    return {
      events,
      leftFiles: wroteOutside || left.some((path) => !HARMLESS_LEFTOVER.test(path)),
    };
  }

  /** Ends the fork that is staying, if there is one. */
  private async dismissFork(): Promise<void> {
    if (this.served === 0 || !this.zygote) return;
    this.served = 0;
    this.zygote.helper.send({ type: "leave" });
    await this.zygote.helper.expect(replySchema);
    this.cleanUp(undefined, false);
  }

  async stop(): Promise<void> {
    const { zygote } = this;
    this.served = 0;
    if (!zygote) return;
    this.zygote = undefined;
    await zygote.helper.stop();
    this.copy.release();
  }
}
