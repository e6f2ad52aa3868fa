import { setTimeout as delay } from "node:timers/promises";
import type { GenerateContentResponse, GoogleGenAI } from "@google/genai";
import { z } from "zod";
import type { Context } from "../model/context.js";
import { MutsieveError, throwIfAborted } from "../model/errors.js";
import { prompt } from "./prompt.js";
import { readReply } from "./reply.js";
import { replySchema } from "./reply-schema.js";
import * as failures from "./service-errors.js";
import type { Usage } from "./usage.js";

export const DEFAULT_MODEL = "gemini-flash-latest";
const DEFAULT_TIMEOUT_SECONDS = 300;
const MOST_ATTEMPTS = 4;
/** If the service asks for a longer wait than this, the request fails. */
const LONGEST_WAIT_SECONDS = 120;
const FINISHED = ["STOP", "FINISH_REASON_UNSPECIFIED"];

/** To spread into the input of an operation that can use Gemini. */
export const modelInput = {
  apiKey: z.string().optional().describe("A Gemini API key. Default: GEMINI_API_KEY."),
};
type ModelInput = { apiKey?: string | undefined };

const keyOf = ({ apiKey }: ModelInput) => apiKey?.trim() || process.env.GEMINI_API_KEY?.trim();

export function hasKey(input: ModelInput = {}): boolean {
  return Boolean(keyOf(input));
}

function textOf({ candidates, promptFeedback }: GenerateContentResponse): string {
  if (promptFeedback?.blockReason) throw failures.blocked("prompt", promptFeedback.blockReason);
  const { content, finishReason = "STOP" } = candidates?.[0] ?? {};
  if (finishReason === "MAX_TOKENS") throw failures.cutOff();
  if (!FINISHED.includes(finishReason)) throw failures.blocked("reply", finishReason);
  const text = (content?.parts ?? []).map((part) => (part.thought ? "" : part.text)).join("");
  if (text.trim() === "") throw failures.emptyReply();
  return text;
}

/** One operation's conversation with Gemini. Nothing is loaded or sent before the first `ask`. */
export class Gemini {
  readonly usage: Usage;
  /** Private at run time too, so that printing or serialising a client cannot show the key. */
  readonly #key: string;
  #sdk: GoogleGenAI | undefined;

  private constructor(
    key: string,
    private readonly context: Context,
  ) {
    this.#key = key;
    const model = process.env.GEMINI_MODEL?.trim() || DEFAULT_MODEL;
    this.usage = { model, requests: 0, inputTokens: 0, outputTokens: 0 };
    if (/[^\x21-\x7e]/.test(key)) {
      throw new MutsieveError(
        "The Gemini API key holds a space or a character that no key has.",
        `Copy it again from ${failures.KEY_PAGE}.`,
      );
    }
    if (!/^(\w+\/)?\w+([.-]\w+)*$/.test(model)) {
      throw new MutsieveError(
        "GEMINI_MODEL is not the name of a model.",
        `Give a name such as ${DEFAULT_MODEL}, or unset it.`,
      );
    }
  }

  /** A client, or `undefined` when there is no key. */
  static ifKeyed(input: ModelInput, context: Context): Gemini | undefined {
    const key = keyOf(input);
    return key ? new Gemini(key, context) : undefined;
  }

  /** `purpose` starts the sentence that says a key is needed, such as "Writing tests". */
  static required(input: ModelInput, context: Context, purpose: string): Gemini {
    const gemini = Gemini.ifKeyed(input, context);
    if (gemini) return gemini;
    throw new MutsieveError(
      `${purpose} needs a Gemini API key, and none is set.`,
      `Get one at ${failures.KEY_PAGE}, then set GEMINI_API_KEY (for an MCP server, in the "env" of its configuration) or pass --api-key.`,
    );
  }

  /** Throws a `ModelError` if no reply fits the schema. An unreadable one is asked for once more. */
  async ask<T>(request: string, schema: z.ZodType<T>): Promise<T> {
    const first = readReply(await this.sendWithRetries(request, schema), schema);
    if ("value" in first) return first.value;
    const again = prompt("unreadable", { request, problem: first.problem });
    const second = readReply(await this.sendWithRetries(again, schema), schema);
    if ("value" in second) return second.value;
    throw failures.unreadable(second.problem);
  }

  private async sendWithRetries(request: string, schema: z.ZodType): Promise<string> {
    for (let attempt = 1; ; attempt++) {
      try {
        return this.withoutKey(textOf(await this.send(this.withoutKey(request), schema)));
      } catch (error) {
        if (!(error instanceof failures.ModelError) || !error.retry) throw error;
        const seconds = error.retry.seconds ?? 2 ** (attempt - 1);
        if (attempt === MOST_ATTEMPTS || seconds > LONGEST_WAIT_SECONDS) throw error;
        this.context.onNotice?.(`${error.problem} Trying again in ${Math.ceil(seconds)} s.`);
        await delay(seconds * 1000, undefined, { signal: this.context.signal }).catch(() => {});
        throwIfAborted(this.context.signal);
      }
    }
  }

  private async send(request: string, schema: z.ZodType): Promise<GenerateContentResponse> {
    const { ApiError, GoogleGenAI } = await import("@google/genai");
    this.#sdk ??= withoutVariable(
      // The SDK would warn that it prefers this variable, though it uses the key that it is given.
      "GOOGLE_API_KEY",
      () => new GoogleGenAI({ apiKey: this.#key, vertexai: false }),
    );
    const { signal } = this.context;
    const seconds = timeoutSeconds();
    const deadline = AbortSignal.timeout(Math.ceil(seconds * 1000));
    const config = {
      systemInstruction: prompt("system"),
      responseMimeType: "application/json",
      responseJsonSchema: replySchema(schema),
      store: false,
      abortSignal: AbortSignal.any([deadline, ...(signal ? [signal] : [])]),
    };
    const { model } = this.usage;
    throwIfAborted(signal);
    this.usage.requests++;
    try {
      const response = await this.#sdk.models.generateContent({ model, contents: request, config });
      const used = response.usageMetadata;
      this.usage.inputTokens += used?.promptTokenCount ?? 0;
      this.usage.outputTokens +=
        (used?.candidatesTokenCount ?? 0) + (used?.thoughtsTokenCount ?? 0);
      return response;
    } catch (error) {
      throwIfAborted(signal);
      if (deadline.aborted) throw failures.timedOut(seconds);
      throw error instanceof ApiError
        ? failures.httpFailure(error.status, this.withoutKey(error.message), model)
        : failures.unreachable(this.withoutKey(failures.networkCause(error)));
    }
  }

  /** A placeholder as short as "x", which a local proxy may accept, is no secret and stays. */
  private withoutKey(text: string): string {
    return this.#key.length < 12 ? text : text.replaceAll(this.#key, "[API key]");
  }
}

function timeoutSeconds(): number {
  const seconds = Number(process.env.MUTSIEVE_GEMINI_TIMEOUT_SECONDS);
  return seconds > 0 ? Math.min(seconds, 86_400) : DEFAULT_TIMEOUT_SECONDS;
}

function withoutVariable<T>(name: string, work: () => T): T {
  const value = process.env[name];
  delete process.env[name];
  try {
    return work();
  } finally {
    if (value !== undefined) process.env[name] = value;
  }
}
