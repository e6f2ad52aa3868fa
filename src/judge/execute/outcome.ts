import { constants } from "node:os";
import type { Ending } from "../../model/evidence.js";
import type { GuardEvent } from "../../workspace/working-copy.js";
import type { ReplyOf } from "./protocol.js";

/** Files to put in the working copy for one run, by relative path. */
export type Files = ReadonlyMap<string, string | Uint8Array>;

/** How one run of pytest went. It has passed if, and only if, its exit code is 0. */
export interface Outcome extends Omit<ReplyOf<"result">, "type"> {
  /** The test or file that failed or hung; empty if the run failed outside any; absent if it passed. */
  failed?: string;
  ending?: Ending;
  /** The type of the exception, if that is known. */
  error?: string;
  /** The watchdog ended it, since it only waited. */
  wasIdle: boolean;
  /** The test that was running when a run ended early. */
  lastTest: string;
  code: number;
  seconds: number;
  events: GuardEvent[];
  /** Whether a new process left files for a later one to find. */
  leftFiles?: boolean;
  changedTables?: string[];
  /** The end of what a new process printed. */
  output: string;
}

const { SIGPROF, SIGVTALRM } = constants.signals;
const SIGNALLED = 128;
const PYTEST_USAGE_ERROR = 4;

export interface Signs {
  /** For a signal, its number: negative, or plus 128. */
  code: number;
  wasIdle: boolean;
  firstFailure: ReplyOf<"failure"> | undefined;
  lastTest: string;
  /** pytest had begun to finish its session. */
  isEnding?: boolean;
}

/** What failed a run, if it failed. */
export function failureOf(signs: Signs): Pick<Outcome, "failed" | "ending" | "error"> {
  const { code, wasIdle, firstFailure, lastTest, isEnding } = signs;
  if (code === 0) return {};
  if (firstFailure) {
    const { test: failed, ending, error } = firstFailure;
    return { failed, ending, error };
  }
  const signal = code < 0 ? -code : code > SIGNALLED ? code - SIGNALLED : undefined;
  if (wasIdle || signal === SIGPROF || signal === SIGVTALRM)
    return { failed: lastTest, ending: "timeout" };
  if (signal !== undefined || lastTest) return { failed: lastTest, ending: "crash" };
  // A conftest, a plugin or Django's settings can fail before pytest has a session.
  return { failed: "", ending: isEnding && code !== PYTEST_USAGE_ERROR ? "session" : "collection" };
}
