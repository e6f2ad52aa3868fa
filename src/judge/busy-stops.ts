import type { Context } from "../model/context.js";
import { UnreliableTest } from "./diagnosis.js";
import type { Outcome } from "./outcome.js";
import type { Stop, Worker } from "./worker.js";

/** A fork made here lacks the stream's threads, and shares its connections and child processes. */
export const isBusy = ({ hasThreads, hasResources }: Stop) => hasThreads || hasResources;

/** A fork can die or hang from what it has lost, such as a thread or a system framework's state. */
export function mayBeTheFork({ ending, code, wasIdle }: Outcome, stop: Stop): boolean {
  return (ending === "crash" && code < 0) || (wasIdle && isBusy(stop));
}

/** Busy stops are used until a control shows that the tests need what a fork lacks there. */
export class BusyStops {
  private areAvoided = false;

  constructor(private readonly context: Context) {}

  allows(stop: Stop): boolean {
    return !(this.areAvoided && isBusy(stop));
  }

  /** Takes the blame for a control that failed at a busy stop, and throws any other error on. */
  blame(worker: Worker, error: unknown): undefined {
    const isInFork = error instanceof UnreliableTest && error.failsInFork;
    if (!isInFork || !worker.stop || !isBusy(worker.stop)) throw error;
    if (!this.areAvoided) {
      this.context.onNotice?.(
        `Some mutants run the suite from its start, which is slower: ${error.test || "it"} needs a thread or a connection that a fork does not have.`,
      );
    }
    this.areAvoided = true;
  }
}
