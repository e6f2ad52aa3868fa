import { ExitCode, errorCode, errorMessage, MutsieveError } from "../model/errors.js";
import { shortened } from "../model/wording.js";

export type ModelFailure =
  | "key"
  | "model"
  | "billing"
  | "noQuota"
  | "dailyQuota"
  | "rateLimit"
  | "unavailable"
  | "unreachable"
  | "timeout"
  | "refused"
  | "blocked"
  | "tooLong"
  | "cutOff"
  | "empty"
  | "unreadable";

const FAILURES_OF_ONE_REQUEST: ModelFailure[] = [
  "blocked",
  "tooLong",
  "cutOff",
  "empty",
  "unreadable",
];
const ASK_FOR_LESS = "Ask for less at once, such as one function";
const TRY_ANOTHER = "Try again, or name another model with --model or MUTSIEVE_MODEL.";

/** The model gave no usable answer. */
export class ModelError extends MutsieveError {
  constructor(
    readonly kind: ModelFailure,
    problem: string,
    fix: string,
    /** Set when trying again may help. `seconds` is the wait that the service named. */
    readonly retry?: { seconds?: number },
  ) {
    super(problem, fix, ExitCode.ModelService);
  }

  /** Whether a request about something else would fail too. */
  get endsTheWork(): boolean {
    return !FAILURES_OF_ONE_REQUEST.includes(this.kind);
  }
}

/** A service's own words may be a whole web page. */
export const brief = (problem: string) => shortened(problem.replace(/\s+/g, " "), 450);

/** What went wrong below HTTP, in a few words. */
export function networkCause(error: unknown): string {
  if (error instanceof Error && error.cause) return networkCause(error.cause);
  return errorCode(error) ?? errorMessage(error);
}

export function rateLimited(problem: string, seconds: number | undefined): ModelError {
  const wait = seconds ? `${Math.ceil(seconds)} s` : "a minute";
  return new ModelError("rateLimit", problem, `Wait ${wait} and try again.`, { seconds });
}

export function timedOut(service: string, seconds: number): ModelError {
  const fix = "Try again, or allow more time with MUTSIEVE_MODEL_TIMEOUT_SECONDS.";
  return new ModelError("timeout", `${service} did not answer within ${seconds} s.`, fix);
}

export function blocked(service: string, what: "prompt" | "reply", reason: string): ModelError {
  const fix = "Its filters objected to the code or the text. Try a smaller part, or another model.";
  return new ModelError("blocked", `${service} blocked the ${what} (${reason}).`, fix);
}

export function tooLong(detail: string): ModelError {
  return new ModelError(
    "tooLong",
    `The request does not fit the model's context (${detail}).`,
    `${ASK_FOR_LESS}. For a model server, MUTSIEVE_MODEL_CONTEXT must be the context size that it was started with.`,
  );
}

export function cutOff(tokens: number): ModelError {
  return new ModelError(
    "cutOff",
    `The model's reply was cut off at its length limit, ${tokens} tokens at most.`,
    `${ASK_FOR_LESS}. For a model server, the limit grows with MUTSIEVE_MODEL_CONTEXT.`,
  );
}

export function emptyReply(): ModelError {
  return new ModelError("empty", "The model's reply was empty.", TRY_ANOTHER);
}

export function unreadable(problem: string): ModelError {
  const text = `The model's reply could not be read, twice: ${problem}.`;
  return new ModelError("unreadable", text, TRY_ANOTHER);
}
