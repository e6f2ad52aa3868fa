import type { Context } from "../model/context.js";
import { ExitCode, MutsieveError } from "../model/errors.js";

/** A longer timer would fire at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** `--max-time`. When the time is up, work that was given `context` stops as it does on Ctrl-C. */
export class TimeLimit {
  readonly context: Context;
  private readonly end: number;
  private readonly timeout: AbortSignal;
  private stage: string | undefined;

  constructor(
    private readonly seconds: number,
    private readonly caller: Context,
  ) {
    this.end = performance.now() + seconds * 1000;
    this.timeout = AbortSignal.timeout(Math.min(Math.ceil(seconds * 1000), LONGEST_TIMER_MS));
    this.context = {
      ...caller,
      signal: AbortSignal.any([this.timeout, ...(caller.signal ? [caller.signal] : [])]),
      onProgress: (progress) => {
        this.stage = progress.stage;
        caller.onProgress?.(progress);
      },
    };
  }

  get secondsLeft(): number {
    return (this.end - performance.now()) / 1000;
  }

  /** Whether an error is only the end of the time. */
  hasCaused(error: unknown): boolean {
    const isInterruption =
      error instanceof MutsieveError && error.exitCode === ExitCode.Interrupted;
    return isInterruption && this.timeout.aborted && !this.caller.signal?.aborted;
  }

  tooShort(): MutsieveError {
    const where = this.stage ? `, at the stage "${this.stage}"` : "";
    return new MutsieveError(
      `The time limit of ${this.seconds} s ran out before any mutant was judged${where}.`,
      "Give --max-time enough for several runs of the test suite.",
    );
  }
}
