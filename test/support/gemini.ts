import { once } from "node:events";
import { createServer } from "node:http";
import { onTestFinished } from "vitest";

export const KEY = "stand-in-key-0123456789";
const USAGE = { promptTokenCount: 100, candidatesTokenCount: 20, thoughtsTokenCount: 5 };

class Played {
  constructor(status, body) {
    this.status = status;
    this.body = body;
  }
}

const candidate = (parts, finishReason) =>
  new Played(200, {
    candidates: [{ content: { role: "model", parts }, finishReason }],
    usageMetadata: USAGE,
  });
const failure = (code, status, message, details = []) =>
  new Played(code, { error: { code, status, message, details } });
const detail = (type, fields) => ({ "@type": `type.googleapis.com/google.rpc.${type}`, ...fields });
const quota = (quotaId, retryDelay) =>
  failure(429, "RESOURCE_EXHAUSTED", "You exceeded your current quota.", [
    detail("QuotaFailure", { violations: [{ quotaId }] }),
    detail("RetryInfo", { retryDelay }),
  ]);

/** The replies that are not a plain answer, in Gemini's wire format. */
export const play = {
  parts: (parts) => candidate(parts, "STOP"),
  cutOff: (text = '{"tests": [') => candidate([{ text }], "MAX_TOKENS"),
  empty: () => candidate([], "STOP"),
  blockedPrompt: () => new Played(200, { promptFeedback: { blockReason: "PROHIBITED_CONTENT" } }),
  blockedReply: () => candidate([], "RECITATION"),
  rateLimited: (delay = "0.01s") => quota("GenerateRequestsPerMinutePerProjectPerModel", delay),
  dailyQuota: () => quota("GenerateRequestsPerDayPerProjectPerModel-FreeTier", "30s"),
  overloaded: () =>
    failure(503, "UNAVAILABLE", "The model is overloaded.", [
      detail("RetryInfo", { retryDelay: "0.01s" }),
    ]),
  badKey: () =>
    failure(400, "INVALID_ARGUMENT", `API key not valid: ${KEY}`, [
      detail("ErrorInfo", { reason: "API_KEY_INVALID" }),
    ]),
  noCredit: (code = 402) =>
    failure(code, "RESOURCE_EXHAUSTED", "Your prepayment credits are depleted."),
  noQuota: () =>
    failure(429, "RESOURCE_EXHAUSTED", "Quota exceeded for metric: requests, limit: 0, model: x", [
      detail("QuotaFailure", { violations: [{ quotaId: "RequestsPerDay-FreeTier" }] }),
      detail("RetryInfo", { retryDelay: "0.01s" }),
    ]),
  continued: (text) => {
    const played = candidate([{ text }], "CONTINUATION");
    played.body.candidates[0].continuationToken = "bW9yZQ==";
    return played;
  },
  unknownModel: () => failure(404, "NOT_FOUND", "The model is not found for API version v1beta."),
  hang: () => new Played(0),
};

function asPlayed(reply) {
  if (reply instanceof Played) return reply;
  if (reply === undefined) return failure(400, "INVALID_ARGUMENT", "The script has no reply left.");
  return candidate([{ text: typeof reply === "string" ? reply : JSON.stringify(reply) }], "STOP");
}

/**
 * A server on loopback that stands in for Gemini, and answers requests from a script, in order.
 * A reply is an object (sent as JSON text), a string (sent as it is), one of `play`, or a function
 * of the request that returns one of those. The caller closes it.
 */
export async function startGemini(...script) {
  const requests = [];
  const server = createServer(async (incoming, outgoing) => {
    const body = JSON.parse(Buffer.concat(await incoming.toArray()).toString() || "{}");
    const prompt = (body.contents ?? [])
      .flatMap(({ parts }) => parts.map(({ text }) => text))
      .join("\n");
    const request = { url: incoming.url, headers: incoming.headers, body, prompt };
    requests.push(request);
    const next = script.shift();
    const played = asPlayed(typeof next === "function" ? await next(request) : next);
    if (played.status === 0) return;
    outgoing.writeHead(played.status, { "content-type": "application/json" });
    outgoing.end(JSON.stringify(played.body));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${server.address().port}`;
  return {
    requests,
    env: { GEMINI_API_KEY: KEY, GOOGLE_GEMINI_BASE_URL: url, GEMINI_MODEL: "" },
    envWithoutKey: { GEMINI_API_KEY: "", GOOGLE_GEMINI_BASE_URL: url, GEMINI_MODEL: "" },
    add: (...replies) => script.push(...replies),
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}

/** `startGemini`, closed when the test ends. */
export async function gemini(...script) {
  const server = await startGemini(...script);
  onTestFinished(server.close);
  return server;
}
