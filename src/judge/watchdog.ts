import { readFileSync } from "node:fs";

const TICK_SECONDS = 0.25;
/** A test that waits uses no CPU time, so the clock on the wall gets a looser limit. */
const IDLE = { factor: 3, seconds: 6, secondsInBatch: 0.5 };

interface Note {
  text: string;
  pid: number;
  /** The limit of the current step; 0 for none. */
  seconds: number;
  /** Empty outside tests. */
  test: string;
  /** pytest has begun to finish its session. */
  isEnding: boolean;
}

/** The step that a run was last at, from the note that `timer.py` keeps. */
export function lastNote(path: string): Note {
  const [text = ""] = readFileSync(path, "utf8").split("\0");
  const [, pid = "0", stage, seconds = "0", test = ""] =
    /^(\d+) \d+ (\w+) (\S+) (.*)$/s.exec(text) ?? [];
  return { text, pid: Number(pid), seconds: Number(seconds), test, isEnding: stage === "ending" };
}

/** Kills a run that stays at one step for too long. It counts ticks, so a suspended machine is no hang. */
export class Watchdog {
  hasKilled = false;
  private readonly timer: NodeJS.Timeout;
  private seen = "";
  private waited = 0;

  /** Ending a batch decides nothing, so it need not wait as long. */
  constructor(
    private readonly path: string,
    private readonly isBatch = false,
  ) {
    this.timer = setInterval(() => this.tick(), TICK_SECONDS * 1000);
  }

  private tick(): void {
    try {
      const { text, pid, seconds } = lastNote(this.path);
      this.waited = text === this.seen ? this.waited + TICK_SECONDS : 0;
      this.seen = text;
      const limit = IDLE.factor * seconds + (this.isBatch ? IDLE.secondsInBatch : IDLE.seconds);
      if (pid === 0 || seconds === 0 || this.waited < limit) return;
      this.hasKilled = true;
      this.stop();
      process.kill(pid, "SIGKILL");
    } catch {
      // The process has just ended, or a test has removed the note.
    }
  }

  stop(): void {
    clearInterval(this.timer);
  }
}
