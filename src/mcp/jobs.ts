import { randomBytes } from "node:crypto";
import { setTimeout as delay } from "node:timers/promises";
import type { Context, EarlySurvivor, Progress } from "../model/context.js";
import { MutsieveError } from "../model/errors.js";
import { shortened } from "../model/wording.js";
import { warmProcesses } from "../system/warm.js";
import { AGENT_STYLE, paragraphs } from "../text/style.js";
import { earlySurvivorText } from "../text/summary.js";
import type { ToolReply } from "./reply.js";

/** Some clients time out after a minute, so a call returns a job id before that. */
const DEFAULT_WAIT_SECONDS = 45;
const KEPT_JOBS = 50;
const MOST_NOTICES = 10;

export function waitSeconds(): number {
  return Number(process.env.MUTSIEVE_MCP_WAIT_SECONDS) || DEFAULT_WAIT_SECONDS;
}

/** One call of a tool, which may outlive the request that started it. */
export class ToolJob {
  progress: Progress = { stage: "Starting" };
  isFinished = false;
  readonly reply: Promise<ToolReply>;
  private readonly survivors: EarlySurvivor[] = [];
  private readonly controller = new AbortController();
  private readonly listeners = new Set<(progress: Progress) => void>();

  constructor(
    readonly id: string,
    private readonly tool: string,
    work: (context: Context) => Promise<ToolReply>,
  ) {
    const notices: string[] = [];
    const context: Context = {
      signal: this.controller.signal,
      onNotice: (message) => notices.length < MOST_NOTICES && notices.push(shortened(message, 500)),
      onSurvivor: (survivor) => this.survivors.push(survivor),
      onProgress: (progress) => {
        this.progress = progress;
        for (const listener of this.listeners) listener(progress);
      },
    };
    this.reply = work(context)
      .then(({ data, text }) =>
        notices.length === 0
          ? { data, text }
          : { data: { ...data, notices }, text: `${notices.join("\n")}\n\n${text}` },
      )
      .finally(() => {
        this.isFinished = true;
        warmProcesses.refill();
      });
    this.reply.catch(() => {}); // Whoever waits for the job gets its error.
  }

  /** The job's reply, or after the wait a reply that says how to go on waiting. */
  async wait({ signal, onProgress }: Context): Promise<ToolReply> {
    const timer = new AbortController();
    const listener = (progress: Progress) => onProgress?.(progress);
    this.listeners.add(listener);
    try {
      const signals = AbortSignal.any([timer.signal, ...(signal ? [signal] : [])]);
      const waited = delay(waitSeconds() * 1000, undefined, { signal: signals }).catch(() => {});
      return await Promise.race([this.reply, waited.then(() => this.stillRunning())]);
    } finally {
      timer.abort();
      this.listeners.delete(listener);
    }
  }

  private stillRunning(): ToolReply {
    const { stage, done, total } = this.progress;
    const message = `${this.tool} is still running (${stage}${total ? `, ${done} of ${total}` : ""}). Call job_status with job_id "${this.id}" to wait for its result.`;
    // Each survivor is reported once.
    const found = this.survivors.splice(0);
    const survivors = found.length > 0 ? found : undefined;
    return {
      data: { job_id: this.id, status: "running", progress: this.progress, survivors, message },
      text: paragraphs(...found.map((each) => earlySurvivorText(each, AGENT_STYLE)), message),
    };
  }

  /** Resolves once its processes have ended. */
  async cancel(): Promise<void> {
    this.controller.abort();
    await this.reply.catch(() => {});
  }
}

export class ToolJobs {
  private readonly jobs = new Map<string, ToolJob>();

  start(tool: string, work: (context: Context) => Promise<ToolReply>): ToolJob {
    const finished = [...this.jobs.values()].filter(({ isFinished }) => isFinished);
    for (const { id } of finished.slice(0, -KEPT_JOBS)) this.jobs.delete(id);
    // Ids are random: a counter would restart with the server, and reuse an id that an agent holds.
    const job = new ToolJob(`job-${randomBytes(4).toString("hex")}`, tool, work);
    this.jobs.set(job.id, job);
    return job;
  }

  forget({ id }: ToolJob): void {
    this.jobs.delete(id);
  }

  get(id: string): ToolJob {
    const job = this.jobs.get(id);
    if (job) return job;
    throw new MutsieveError(
      `There is no job "${id}".`,
      "Jobs end with the server. Call the tool again: finished verdicts are kept.",
    );
  }

  async cancelAll(): Promise<void> {
    await Promise.all([...this.jobs.values()].map((job) => job.cancel()));
  }
}
