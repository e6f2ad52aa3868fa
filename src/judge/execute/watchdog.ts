import { readFileSync } from "node:fs";
import { childrenSeconds, isDeadlocked } from "../../system/process-tree.js";

const TICK_SECONDS = 0.1;
/** A test that waits uses no CPU time, so the clock on the wall gets a looser limit. */
const IDLE = { factor: 3, seconds: 6 };

interface Note {
  text: string;
  pid: number;
  /** The limit of the current step; 0 for none. */
  seconds: number;
  /** Empty outside tests. */
  test: string;
  /** The suite has begun to end its run. */
  isEnding: boolean;
}

/** The step that a run was last at, from the note that `timer.py` keeps. */
export function lastNote(path: string): Note {
  const [text = ""] = readFileSync(path, "utf8").split("\0");
  const [, pid = "0", stage, seconds = "0", test = ""] =
    /^(\d+) \d+ (\w+) (\S+) (.*)$/s.exec(text) ?? [];
  return { text, pid: Number(pid), seconds: Number(seconds), test, isEnding: stage === "ending" };
}

/**
 * Kills a run that is deadlocked, waits too long, or has child processes that use up its limit.
 * It counts ticks, so a suspended machine is no hang.
 */
export class Watchdog {
  hasKilled = false;
  private readonly timer: NodeJS.Timeout;
  private step = { text: "", waited: 0, childrenSeconds: 0, wasDeadlocked: false };

  /** `onTick` hears of the test that is running. A run `isExcused` while it waits for mutsieve. */
  constructor(
    private readonly path: string,
    private readonly onTick: (test: string) => void,
    private readonly isExcused = () => false,
  ) {
    this.timer = setInterval(() => this.tick(), TICK_SECONDS * 1000);
  }

  private tick(): void {
    try {
      const note = lastNote(this.path);
      this.onTick(note.test);
      if (note.pid === 0 || note.seconds === 0 || this.isExcused() || !this.isStuck(note)) return;
      this.hasKilled = true;
      this.stop();
      process.kill(note.pid, "SIGKILL");
    } catch {
      // The process has just ended, or a test has removed the note.
    }
  }

  private isStuck({ text, pid, seconds }: Note): boolean {
    const { step } = this;
    if (text !== step.text) {
      this.step = { text, waited: 0, childrenSeconds: childrenSeconds(pid), wasDeadlocked: false };
      return false;
    }
    // The threads are read one after another, so one look can be wrong.
    const { wasDeadlocked } = step;
    step.wasDeadlocked = isDeadlocked(pid);
    step.waited += TICK_SECONDS;
    return (
      (wasDeadlocked && step.wasDeadlocked) ||
      step.waited >= IDLE.factor * seconds + IDLE.seconds ||
      childrenSeconds(pid) - step.childrenSeconds >= seconds
    );
  }

  stop(): void {
    clearInterval(this.timer);
  }
}
