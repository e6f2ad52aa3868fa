import { type Process, type ProcessOptions, startProcess } from "./process.js";

const MOST_KEPT = 8;
const DEFAULT_IDLE_SECONDS = 300;

/**
 * Starts again, between two operations, the helpers that the last ones used. Each has loaded Python
 * and its libraries, and nothing of the project, so no edit can make it stale.
 */
class WarmProcesses {
  private keepers = 0;
  /** Warm processes by command, folder and environment, the most recently used last. */
  private readonly known = new Map<
    string,
    { start(): Promise<Process>; ready?: Promise<Process> }
  >();
  private timer: NodeJS.Timeout | undefined;

  /** Keeps processes warm until the returned function is called. */
  keep(): () => Promise<void> {
    this.keepers++;
    return async () => {
      if (--this.keepers === 0) await this.free();
    };
  }

  /** A process that was started ahead, if there is one, or else a new one. */
  async start(command: string[], { python, cwd, env, signal }: ProcessOptions): Promise<Process> {
    const key = JSON.stringify([command, cwd, env]);
    const waiting = this.known.get(key)?.ready;
    this.known.delete(key);
    if (this.keepers > 0)
      this.known.set(key, { start: () => startProcess(command, { python, cwd, env }) });
    const ready = await waiting;
    if (!ready?.isRunning()) return startProcess(command, { python, cwd, env, signal });
    ready.endOn(signal);
    return ready;
  }

  /** Call it when an operation has ended. */
  refill(): void {
    if (this.keepers === 0) return;
    void this.free([...this.known.keys()].slice(0, -MOST_KEPT));
    for (const each of this.known.values()) each.ready ??= each.start();
    const seconds = Number(process.env.MUTSIEVE_IDLE_SECONDS) || DEFAULT_IDLE_SECONDS;
    clearTimeout(this.timer);
    this.timer = setTimeout(() => void this.free(), seconds * 1000).unref();
  }

  private async free(keys = [...this.known.keys()]): Promise<void> {
    const waiting = keys.map((key) => this.known.get(key)?.ready);
    for (const key of keys) this.known.delete(key);
    await Promise.all(waiting.map(async (ready) => (await ready)?.kill()));
  }
}

export const warmProcesses = new WarmProcesses();
