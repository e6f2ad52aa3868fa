import { z } from "zod";
import { ExitCode, errorCode, errorMessage, MutsieveError } from "../model/errors.js";
import { shortened } from "../model/wording.js";

export const KEY_PAGE = "https://aistudio.google.com/apikey";

export type ModelFailure =
  | "key"
  | "model"
  | "dailyQuota"
  | "rateLimit"
  | "unavailable"
  | "unreachable"
  | "timeout"
  | "refused"
  | "blocked"
  | "cutOff"
  | "empty"
  | "unreadable";

const FAILURES_OF_ONE_REQUEST: ModelFailure[] = ["blocked", "cutOff", "empty", "unreadable"];

/** Gemini gave no usable answer. */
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

const bodySchema = z.object({
  error: z.object({
    message: z.string().default(""),
    details: z
      .array(
        z.object({
          reason: z.string().optional(),
          retryDelay: z.string().optional(),
          violations: z.array(z.object({ quotaId: z.string().default("") })).default([]),
        }),
      )
      .catch([]),
  }),
});

function readBody(text: string): z.infer<typeof bodySchema>["error"] {
  try {
    return bodySchema.parse(JSON.parse(text)).error;
  } catch {
    return { message: text, details: [] };
  }
}

/** `body` must already be free of the key. */
export function httpFailure(status: number, body: string, model: string): ModelError {
  const { message, details } = readBody(body);
  const said = `HTTP ${status}: ${shortened(message.replace(/\s+/g, " ").trim(), 300)}`;
  const named = Number.parseFloat(details.find((each) => each.retryDelay)?.retryDelay ?? "");
  const retry = { seconds: named >= 0 ? named : undefined };
  const quotas = details.flatMap(({ violations }) => violations.map(({ quotaId }) => quotaId));
  if (status === 429 && quotas.some((quota) => /PerDay|Daily/i.test(quota))) {
    return new ModelError(
      "dailyQuota",
      `This key's daily quota for ${model} is used up.`,
      "Try again tomorrow, name another model in GEMINI_MODEL (each has its own quota), or use a paid key.",
    );
  }
  if (status === 429) {
    const wait = retry.seconds ? `${Math.ceil(retry.seconds)} s` : "a minute";
    const problem = `Gemini is limiting this key's requests (${said}).`;
    return new ModelError("rateLimit", problem, `Wait ${wait} and try again.`, retry);
  }
  if (status >= 500 || status === 408) {
    const fix = "Try again later, or name another model in GEMINI_MODEL.";
    return new ModelError("unavailable", `Gemini is unavailable (${said}).`, fix, retry);
  }
  const blamesKey = [message, ...details.map(({ reason }) => reason ?? "")].some((text) =>
    /API[ _]key/i.test(text),
  );
  if (status === 401 || status === 403 || blamesKey) {
    const fix = `Check GEMINI_API_KEY or --api-key. Keys are made at ${KEY_PAGE}.`;
    return new ModelError("key", `Gemini refused the API key (${said}).`, fix);
  }
  if (status === 404) {
    const fix = "Name a current model in GEMINI_MODEL, or unset it to use the default.";
    return new ModelError("model", `Gemini has no model "${model}" (${said}).`, fix);
  }
  const fix = "Check GEMINI_MODEL, and that the Gemini API is offered to your account and region.";
  return new ModelError("refused", `Gemini refused the request (${said}).`, fix);
}

/** What went wrong below HTTP, in a few words. */
export function networkCause(error: unknown): string {
  const cause = error instanceof Error && error.cause ? error.cause : error;
  return errorCode(cause) ?? errorMessage(cause);
}

export function unreachable(cause: string): ModelError {
  return new ModelError(
    "unreachable",
    `No answer came from Gemini (${shortened(cause, 200)}).`,
    "Check the network, and GOOGLE_GEMINI_BASE_URL if it is set.",
    {},
  );
}

export function timedOut(seconds: number): ModelError {
  const fix = "Try again, or allow more time with MUTSIEVE_GEMINI_TIMEOUT_SECONDS.";
  return new ModelError("timeout", `Gemini did not answer within ${seconds} s.`, fix);
}

export function blocked(what: "prompt" | "reply", reason: string): ModelError {
  const fix = "Its filters objected to the code or the text. Try a smaller part, or another model.";
  return new ModelError("blocked", `Gemini blocked the ${what} (${reason}).`, fix);
}

export function cutOff(): ModelError {
  const fix = "Ask for less at once, such as one function.";
  return new ModelError("cutOff", "Gemini's reply was cut off at its length limit.", fix);
}

export function emptyReply(): ModelError {
  const fix = "Try again, or name another model in GEMINI_MODEL.";
  return new ModelError("empty", "Gemini's reply was empty.", fix);
}

export function unreadable(problem: string): ModelError {
  const fix = "Try again, or name another model in GEMINI_MODEL.";
  return new ModelError("unreadable", `Gemini's reply could not be read, twice: ${problem}.`, fix);
}
