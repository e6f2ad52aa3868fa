import { createRequire } from "node:module";
import type { SingleBar } from "cli-progress";
import type { Progress } from "../model/context.js";
import { printable } from "./terminal.js";

const LOG_INTERVAL_MS = 10_000;
const WAITING_INTERVAL_MS = 4000;
const BAR_WIDTH = 24;
const ESTIMATE_AFTER_MS = 1000;

function duration(seconds: number): string {
  return seconds < 90 ? `${Math.ceil(seconds)} s` : `${Math.round(seconds / 60)} min`;
}

function startBar(stream: NodeJS.WriteStream, total: number, words: object): SingleBar {
  // Loaded on first use: most commands show no progress.
  const library: typeof import("cli-progress") = createRequire(import.meta.url)("cli-progress");
  const format = total > 0 ? "{stage} {bar} {count}" : "{stage} {count}";
  const bar = new library.SingleBar(
    // With `linewrap`, cli-progress cuts long lines itself and leaves the terminal's settings alone.
    { stream, format, barsize: BAR_WIDTH, clearOnComplete: true, linewrap: true },
    library.Presets.shades_classic,
  );
  bar.start(total, 0, words);
  return bar;
}

/** Shows a bar on a terminal. In a log, it writes a line for each stage and every few seconds. */
export class ProgressDisplay {
  private readonly isTerminal: boolean;
  private stage = { name: "", startedAt: 0, startedFrom: 0, hasTotal: false };
  private readonly seen = new Set<string>();
  private done = 0;
  /** Until then the stage that is shown counts as still going on. */
  private busyUntil = 0;
  private loggedAt = 0;
  private bar: SingleBar | undefined;

  constructor(private readonly stream: NodeJS.WriteStream) {
    this.isTerminal = stream.isTTY && process.env.TERM !== "dumb" && !process.env.CI;
  }

  update({ stage: name, done = 0, total = 0, running }: Progress): void {
    const now = performance.now();
    const isNewStage = name !== this.stage.name;
    // Of two stages that run at once, one is shown to its end. Taking turns would flood a log.
    if (isNewStage && this.seen.has(name) && now < this.busyUntil) return;
    this.seen.add(name);
    this.busyUntil = done < total ? now + LOG_INTERVAL_MS : 0;
    // A stage may take long before it has anything to count, as when pytest collects.
    // It may also start again, as the tests do once one has failed.
    if (isNewStage || !this.stage.hasTotal || done < this.done)
      this.stage = { name, startedAt: now, startedFrom: done, hasTotal: total > 0 };
    this.done = done;
    // What is done at once, such as the mutants that no test runs, says nothing of the pace.
    if (now - this.stage.startedAt < ESTIMATE_AFTER_MS) this.stage.startedFrom = done;
    const stage = printable(name);
    const counted = total > 0 ? `${done}/${total}${this.timeLeft(now, done, total)}` : "";
    const count = [counted, running && `(running ${printable(running)})`].filter(Boolean).join(" ");
    if (this.isTerminal) {
      if (isNewStage || total !== this.bar?.getTotal()) this.clear();
      this.bar ??= startBar(this.stream, total, { stage, count });
      this.bar.update(done, { count });
    } else if (
      isNewStage ||
      now - this.loggedAt >= (running ? WAITING_INTERVAL_MS : LOG_INTERVAL_MS)
    ) {
      this.loggedAt = now;
      this.stream.write(`${stage}${count && ` ${count}`}\n`);
    }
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

  /** Call it before exiting: a bar's timer keeps the process alive. */
  clear(): void {
    this.bar?.stop();
    this.bar = undefined;
  }
}
