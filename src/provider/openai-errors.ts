import type { APIError } from "openai";
import { ModelError, rateLimited, tooLong } from "./service-errors.js";

const CHECK_URL = "Check MUTSIEVE_MODEL_URL or --model-url. It usually ends in /v1.";
/** A connection that was made and lost may work the next time. */
const LOST_CONNECTION = /^(ECONNRESET|EPIPE|UND_ERR_SOCKET)$/;

export function noSuchModel(url: string, model: string, detail: string): ModelError {
  const fix = "Name one that it has with MUTSIEVE_MODEL or --model, or load that model there.";
  return new ModelError("model", `The server at ${url} has no model "${model}" (${detail}).`, fix);
}

export function unreachable(url: string, cause: string): ModelError {
  return new ModelError(
    "unreachable",
    `No answer came from the model server at ${url} (${cause}).`,
    `Start it, if it is not running. ${CHECK_URL}`,
    LOST_CONNECTION.test(cause) ? {} : undefined,
  );
}

/** An error in the middle of a stream has no status. */
export function httpFailure(error: APIError, url: string, model: string): ModelError {
  const { status, message, code, type, headers } = error;
  const said = status ? `HTTP ${message}` : message;
  const named = Number.parseFloat(headers?.get("retry-after") ?? "");
  const seconds = named >= 0 ? named : undefined;
  // Servers share no error code for an overlong prompt, so the text is searched too.
  if (/context[ _](length|size|window)/i.test(`${code} ${type} ${message}`)) return tooLong(said);
  if (status === 402 || code === "insufficient_quota") {
    const fix = "Add credit to the account, or use another key. Waiting will not help.";
    return new ModelError("billing", `This key's credit is used up (${said}).`, fix);
  }
  if (status === 429)
    return rateLimited(`The model server is limiting requests (${said}).`, seconds);
  if (status === 401 || status === 403) {
    const problem = `The model server wants another key (${said}).`;
    return new ModelError("key", problem, "Check MUTSIEVE_MODEL_KEY or --model-key.");
  }
  if (code === "model_not_found" || /\bmodel\b.*\b(not found|not exist)/i.test(message))
    return noSuchModel(url, model, said);
  if (status === 404 || status === 405)
    return new ModelError("refused", `${url} is no OpenAI-compatible API (${said}).`, CHECK_URL);
  if (status === 408 || (status ?? 0) > 501) {
    const problem = `The model server is unavailable (${said}).`;
    return new ModelError("unavailable", problem, "Try again later.", { seconds });
  }
  return new ModelError(
    "refused",
    `The model server failed the request (${said}).`,
    "See its log. It must support streamed chat completions with a JSON schema as `response_format`.",
    status === 500 ? { seconds } : undefined,
  );
}
