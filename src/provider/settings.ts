// Only flags and the environment choose where code and keys go. A project's files never do.
import { z } from "zod";
import { MutsieveError } from "../model/errors.js";
import { Gemini } from "./gemini.js";
import { KEY_PAGE } from "./gemini-errors.js";
import { OpenAiCompatible } from "./openai-compatible.js";
import type { Provider } from "./provider.js";

const DEFAULT_GEMINI_MODEL = "gemini-flash-latest";
const DEFAULT_TIMEOUT_SECONDS = 300;
const CONTEXT_TOKENS = { least: 2048, usual: 8192 };
const EXAMPLE_URL = "http://localhost:8080/v1";

export const HOW_TO_SET_A_MODEL = `Set GEMINI_API_KEY (keys are made at ${KEY_PAGE}), or set MUTSIEVE_MODEL_URL to an OpenAI-compatible server such as ${EXAMPLE_URL}. For an MCP server, put it in the "env" of its configuration.`;

/** To spread into the input of an operation that can use a model. */
export const modelInput = {
  apiKey: z.string().optional().describe("A Gemini API key. Default: GEMINI_API_KEY."),
  modelUrl: z
    .string()
    .optional()
    .describe("An OpenAI-compatible server, in place of Gemini. Default: MUTSIEVE_MODEL_URL."),
  model: z
    .union([z.string(), z.boolean()])
    .optional()
    .describe("The model's name. Default: MUTSIEVE_MODEL. true needs a model, false uses none."),
  modelKey: z.string().optional().describe("That server's key. Default: MUTSIEVE_MODEL_KEY."),
  modelContext: z
    .int()
    .optional()
    .describe("That model's context size in tokens. Default: MUTSIEVE_MODEL_CONTEXT, or 8192."),
};
/** To spread into the input of an operation that runs a model's tests. */
export const networkInput = {
  allowNetwork: z
    .boolean()
    .optional()
    .describe("Let the model's tests reach beyond loopback, and start programs."),
};
export type ModelInput = z.infer<z.ZodObject<typeof modelInput>>;

const variable = (name: string) => process.env[name]?.trim() || undefined;
const given = (value: string | boolean | undefined) =>
  (typeof value === "string" && value.trim()) || undefined;

/** Every key in sight, whether or not it is used. */
export function knownKeys({ apiKey, modelKey }: ModelInput): string[] {
  const keys = [apiKey, modelKey, variable("GEMINI_API_KEY"), variable("MUTSIEVE_MODEL_KEY")];
  return keys.flatMap((key) => given(key) ?? []);
}

function checkKey(key: string | undefined, what: string): void {
  if (!/[^\x21-\x7e]/.test(key ?? "")) return;
  throw new MutsieveError(
    `${what} holds a space or a character that no key has.`,
    "Copy it again.",
  );
}

function timeoutSeconds(): number {
  const seconds = Number(
    variable("MUTSIEVE_MODEL_TIMEOUT_SECONDS") ?? variable("MUTSIEVE_GEMINI_TIMEOUT_SECONDS"),
  );
  return seconds > 0 ? Math.min(seconds, 86_400) : DEFAULT_TIMEOUT_SECONDS;
}

function contextTokens({ modelContext }: ModelInput): number {
  const tokens = modelContext ?? Number(variable("MUTSIEVE_MODEL_CONTEXT") ?? CONTEXT_TOKENS.usual);
  if (Number.isInteger(tokens) && tokens >= CONTEXT_TOKENS.least) return tokens;
  throw new MutsieveError(
    `The model's context size must be a whole number of tokens, ${CONTEXT_TOKENS.least} or more.`,
    "Correct MUTSIEVE_MODEL_CONTEXT or --model-context.",
  );
}

function temperature(): number | undefined {
  const text = variable("MUTSIEVE_MODEL_TEMPERATURE");
  if (text === undefined) return undefined;
  if (Number(text) >= 0 && Number(text) <= 2) return Number(text);
  throw new MutsieveError(
    "MUTSIEVE_MODEL_TEMPERATURE must be a number from 0 to 2.",
    "Set it to one such as 0.2, or unset it to use the server's.",
  );
}

/** The address that `/chat/completions` is added to. It is never quoted, as it may hold a key. */
function baseUrl(text: string): string {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password || url.search) {
    throw new MutsieveError(
      "The model server's address must start with http:// or https://, and hold no password or query.",
      `Set MUTSIEVE_MODEL_URL or --model-url to one such as ${EXAMPLE_URL}. A key goes in MUTSIEVE_MODEL_KEY.`,
    );
  }
  return url.origin + (url.pathname.replace(/(\/chat\/completions)?\/*$/, "") || "/v1");
}

function server(address: string, name: string | undefined, input: ModelInput): Provider {
  const url = baseUrl(address);
  const usual = variable("MUTSIEVE_MODEL_URL");
  const isKeyForAnother = usual !== undefined && baseUrl(usual) !== url;
  const key =
    given(input.modelKey) ?? (isKeyForAnother ? undefined : variable("MUTSIEVE_MODEL_KEY"));
  checkKey(key, "The model server's key");
  return new OpenAiCompatible({
    url,
    key,
    model: name,
    contextTokens: contextTokens(input),
    isContextKnown: (input.modelContext ?? variable("MUTSIEVE_MODEL_CONTEXT")) !== undefined,
    temperature: temperature(),
    timeoutSeconds: timeoutSeconds(),
  });
}

function gemini(key: string, name: string | undefined): Provider {
  checkKey(key, "The Gemini API key");
  const model = name ?? variable("GEMINI_MODEL") ?? DEFAULT_GEMINI_MODEL;
  if (/^(\w+\/)?\w+([.-]\w+)*$/.test(model)) return new Gemini(key, model, timeoutSeconds());
  throw new MutsieveError(
    `${name ? "MUTSIEVE_MODEL or --model" : "GEMINI_MODEL"} is not the name of a model.`,
    `Give a name such as ${DEFAULT_GEMINI_MODEL}, or unset it.`,
  );
}

/** The server if one is named, else Gemini if it has a key. Nothing is loaded or sent. */
export function chooseProvider(input: ModelInput): Provider | undefined {
  const address = given(input.modelUrl) ?? variable("MUTSIEVE_MODEL_URL");
  const name = given(input.model) ?? variable("MUTSIEVE_MODEL");
  if (address) return server(address, name, input);
  // Someone who meant a model of their own must not have their code sent to Google.
  const isForServer = name !== undefined && !/^(models\/)?gemini-/.test(name);
  if (isForServer || (given(input.modelKey) ?? variable("MUTSIEVE_MODEL_KEY"))) {
    throw new MutsieveError(
      `${isForServer ? `The model "${name}"` : "A model server's key"} is given, but no server.`,
      `Set MUTSIEVE_MODEL_URL or --model-url to its address, such as ${EXAMPLE_URL}.`,
    );
  }
  const key = given(input.apiKey) ?? variable("GEMINI_API_KEY");
  return key ? gemini(key, name) : undefined;
}
