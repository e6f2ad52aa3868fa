import type { Progress } from "../model/context.js";
import { printable } from "./terminal.js";

const INTERVAL_MS = { terminal: 100, log: 10_000 };
const BAR_WIDTH = 24;
const ESTIMATE_AFTER_MS = 1000;
const CLEAR_LINE = "\r\x1b[2K";

function duration(seconds: number): string {
  return seconds < 90 ? `${Math.ceil(seconds)} s` : `${Math.round(seconds / 60)} min`;
}

/** A bar with the time left on a terminal; a plain line for each stage, and now and then, in a log. */
export class ProgressDisplay {
  private readonly isTerminal: boolean;
  private stage = { name: "", startedAt: 0, startedFrom: 0, hasTotal: false };
  private shownAt = 0;

  constructor(private readonly stream: NodeJS.WriteStream) {
    this.isTerminal = stream.isTTY && process.env.TERM !== "dumb" && !process.env.CI;
  }

  update({ stage, done = 0, total }: Progress): void {
    const now = performance.now();
    const isNewStage = stage !== this.stage.name;
    // A stage may spend long before it has anything to count, as when pytest collects.
    if (isNewStage || !this.stage.hasTotal)
      this.stage = { name: stage, startedAt: now, startedFrom: done, hasTotal: Boolean(total) };
    if (!isNewStage && now - this.shownAt < INTERVAL_MS[this.isTerminal ? "terminal" : "log"])
      return;
    this.shownAt = now;
    const line = printable(
      total
        ? `${stage} ${this.bar(done / total)}${done}/${total}${this.timeLeft(now, done, total)}`
        : stage,
    );
    this.stream.write(
      this.isTerminal ? CLEAR_LINE + line.slice(0, (this.stream.columns || 80) - 1) : `${line}\n`,
    );
  }

  private bar(fraction: number): string {
    const filled = Math.round(Math.min(1, fraction) * BAR_WIDTH);
    return this.isTerminal ? `${"█".repeat(filled)}${"░".repeat(BAR_WIDTH - filled)} ` : "";
  }

  private timeLeft(now: number, done: number, total: number): string {
    const [elapsed, advanced] = [now - this.stage.startedAt, done - this.stage.startedFrom];
    if (elapsed < ESTIMATE_AFTER_MS || advanced <= 0) return "";
    return `, about ${duration((elapsed / advanced / 1000) * (total - done))} left`;
  }

  say(message: string): void {
    this.clear();
    this.stream.write(`${printable(message)}\n`);
  }

  clear(): void {
    if (this.isTerminal && this.stage.name) this.stream.write(CLEAR_LINE);
  }
}
