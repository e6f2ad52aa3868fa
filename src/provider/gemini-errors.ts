import { z } from "zod";
import { ModelError, rateLimited } from "./service-errors.js";

export const KEY_PAGE = "https://aistudio.google.com/apikey";

const violationSchema = z.object({
  quotaId: z.string().default(""),
  quotaValue: z.string().optional(),
});
const bodySchema = z.object({
  error: z.object({
    message: z.string().default(""),
    details: z
      .array(
        z.object({
          reason: z.string().optional(),
          retryDelay: z.string().optional(),
          violations: z.array(violationSchema).default([]),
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

export function httpFailure(status: number, body: string, model: string): ModelError {
  const { message, details } = readBody(body);
  const said = `HTTP ${status}: ${message.trim()}`;
  const named = Number.parseFloat(details.find((each) => each.retryDelay)?.retryDelay ?? "");
  const seconds = named >= 0 ? named : undefined;
  const quotas = details.flatMap(({ violations }) => violations);
  // Gemini reports spent credit with status 402 or 429.
  if (status === 402 || (status === 429 && /prepayment credits/i.test(message))) {
    const fix =
      "Add credit to the key's project in AI Studio, or use another key. Waiting will not help.";
    return new ModelError("billing", `This key's Gemini credit is used up (${said}).`, fix);
  }
  // A model outside the key's tier names a daily quota and a delay too, so this comes first.
  const isZero =
    /\blimit: 0\b/.test(message) || quotas.some(({ quotaValue }) => quotaValue === "0");
  if (status === 429 && isZero) {
    return new ModelError(
      "noQuota",
      `This key has no quota at all for ${model}: its limit is 0.`,
      "Name another model in GEMINI_MODEL, or turn on billing for the key's project. Waiting will not help.",
    );
  }
  if (status === 429 && quotas.some(({ quotaId }) => /PerDay|Daily/i.test(quotaId))) {
    return new ModelError(
      "dailyQuota",
      `This key's daily quota for ${model} is used up.`,
      "Try again tomorrow, name another model in GEMINI_MODEL (each has its own quota), or use a paid key.",
    );
  }
  if (status === 429)
    return rateLimited(`Gemini is limiting this key's requests (${said}).`, seconds);
  if (status >= 500 || status === 408) {
    const fix = "Try again later, or name another model in GEMINI_MODEL.";
    return new ModelError("unavailable", `Gemini is unavailable (${said}).`, fix, { seconds });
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

export function unreachable(cause: string): ModelError {
  return new ModelError(
    "unreachable",
    `No answer came from Gemini (${cause}).`,
    "Check the network, and GOOGLE_GEMINI_BASE_URL if it is set.",
    {},
  );
}
