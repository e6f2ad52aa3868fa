import type { OpenAI } from "openai";
import { listed } from "../model/wording.js";
import { dispatcherFor } from "./dispatcher.js";
import { withoutVariable } from "./environment.js";
import { httpFailure, noSuchModel, unreachable } from "./openai-errors.js";
import {
  CHARACTERS_IN_A_TOKEN,
  type Completion,
  type ModelRequest,
  type Provider,
} from "./provider.js";
import { strictSchema } from "./reply-schema.js";
import { blocked, ModelError, networkCause, timedOut } from "./service-errors.js";
import { noUsage, type Usage } from "./usage.js";

export interface Server {
  url: string;
  key: string | undefined;
  /** Default: the server's only model. */
  model: string | undefined;
  contextTokens: number;
  /** The user has given the size. Otherwise the model may well have more. */
  isContextKnown: boolean;
  /** Default: the server's. Some hosted models refuse any other. */
  temperature: number | undefined;
  /** The longest silence. A slow machine may take longer than this over a whole reply. */
  timeoutSeconds: number;
}

/** Hosted models refuse a limit above their own, and this one is common to them. */
const MOST_REPLY_TOKENS = 16_384;
/** What OpenAI advises to leave a reasoning model, whose thinking counts against the limit. */
const THINKING_TOKENS = 25_000;

/** llama.cpp sends thinking as `reasoning_content`, and Ollama and vLLM as `reasoning`. */
type Delta = OpenAI.ChatCompletionChunk.Choice.Delta & {
  reasoning?: string;
  reasoning_content?: string;
};

/** llama.cpp, Ollama, vLLM, LM Studio, or any other server of OpenAI's chat completions. */
export class OpenAiCompatible implements Provider {
  readonly limits: Provider["limits"];
  readonly usage: Usage;
  /** Private at run time too, so that printing or serialising a client cannot show the key. */
  readonly #server: Server;
  #sdk: OpenAI | undefined;
  /** Ollama reads only the first, OpenAI's reasoning models only the second, and none may get both. */
  private limitName: "max_tokens" | "max_completion_tokens" = "max_tokens";
  private needsRoomToThink = false;
  private isContextKnown: boolean;

  constructor(server: Server) {
    this.#server = server;
    this.isContextKnown = server.isContextKnown;
    this.usage = noUsage("openai-compatible", server.model ?? "");
    const replyTokens = Math.min(Math.floor(server.contextTokens / 4), MOST_REPLY_TOKENS);
    this.limits = { promptTokens: server.contextTokens - replyTokens, replyTokens };
  }

  async check(signal: AbortSignal | undefined): Promise<string> {
    const { url, model, contextTokens } = this.#server;
    const names = await this.listModels(signal);
    // Ollama lists a model that has no tag as "name:latest".
    if (model && !names.some((name) => [model, `${model}:latest`].includes(name)))
      throw noSuchModel(url, model, `it has ${listed(names) || "none"}`);
    return `${model ?? this.onlyOf(names)} at ${url}, taken to have a context of ${contextTokens} tokens`;
  }

  /** No server lists the options that its model needs, so a request that reveals one is sent again. */
  async complete(request: ModelRequest): Promise<Completion> {
    this.usage.model ||= this.onlyOf(await this.listModels(request.signal));
    const limit = this.limitFor(request);
    try {
      const { hasThought, ...completion } = await this.send(request, limit);
      this.needsRoomToThink ||= hasThought && completion.cutOffAt !== undefined;
      if (completion.cutOffAt === undefined || this.limitFor(request) <= limit) return completion;
    } catch (error) {
      if (!(error instanceof ModelError) || !this.learnFrom(error)) throw error;
    }
    return this.complete(request);
  }

  private limitFor({ system, prompt }: ModelRequest): number {
    const { replyTokens } = this.limits;
    if (!this.needsRoomToThink) return replyTokens;
    const used = Math.ceil((system.length + prompt.length) / CHARACTERS_IN_A_TOKEN);
    const left = this.isContextKnown ? this.#server.contextTokens - used : Number.POSITIVE_INFINITY;
    return Math.max(replyTokens, Math.min(replyTokens + THINKING_TOKENS, left));
  }

  /** Whether the next request will be another than the one that was refused. */
  private learnFrom({ kind, problem }: ModelError): boolean {
    if (kind === "tooLong" && this.needsRoomToThink && !this.isContextKnown) {
      this.isContextKnown = true;
      return true;
    }
    const wantsOtherName = kind === "refused" && problem.includes("max_completion_tokens");
    if (!wantsOtherName || this.limitName !== "max_tokens") return false;
    this.limitName = "max_completion_tokens";
    this.needsRoomToThink = true;
    return true;
  }

  private send({ system, prompt, schema, signal }: ModelRequest, limit: number) {
    this.usage.requests++;
    return this.call(signal, async (sdk, signal, onLife) => {
      const stream = await sdk.chat.completions.create(
        {
          model: this.usage.model,
          messages: [
            { role: "system", content: system },
            { role: "user", content: prompt },
          ],
          response_format: {
            type: "json_schema",
            json_schema: { name: "reply", strict: true, schema: strictSchema(schema) },
          },
          [this.limitName]: limit,
          temperature: this.#server.temperature,
          stream: true,
          stream_options: { include_usage: true },
        },
        { signal },
      );
      return this.read(stream, limit, onLife);
    });
  }

  private async read(
    stream: AsyncIterable<OpenAI.ChatCompletionChunk>,
    limit: number,
    onLife: () => void,
  ) {
    let text = "";
    const pieces = { answer: 0, thinking: 0 };
    let reason: string | undefined;
    let used: OpenAI.CompletionUsage | undefined;
    for await (const { choices, usage } of stream) {
      onLife();
      const choice = choices?.[0];
      const delta: Delta = choice?.delta ?? {};
      text += delta.content ?? "";
      reason = delta.refusal ? "refusal" : (reason ?? choice?.finish_reason ?? undefined);
      used = usage ?? used;
      if (delta.content) pieces.answer++;
      else if (delta.reasoning || delta.reasoning_content) pieces.thinking++;
      // A server may ignore the limit, and a small model can repeat itself without end.
      if (pieces.answer + pieces.thinking > limit) {
        reason = "length";
        break;
      }
    }
    this.usage.inputTokens += used?.prompt_tokens ?? 0;
    this.usage.outputTokens += used?.completion_tokens ?? pieces.answer + pieces.thinking;
    if (reason === undefined)
      throw new Error("its reply ended early, or was no stream of completions");
    if (reason === "refusal" || reason === "content_filter")
      throw blocked("The model server", "reply", reason);
    // OpenAI sends no thinking. It only counts it.
    const hasThought =
      pieces.thinking > 0 || Boolean(used?.completion_tokens_details?.reasoning_tokens) || !text;
    return { text, hasThought, cutOffAt: reason === "length" ? limit : undefined };
  }

  private listModels(signal: AbortSignal | undefined): Promise<string[]> {
    return this.call(signal, async (sdk, signal) =>
      (await sdk.models.list({ signal })).data.map(({ id }) => id),
    );
  }

  private onlyOf(names: string[]): string {
    if (names[0] !== undefined && names.length === 1) return names[0];
    throw new ModelError(
      "model",
      `No model is named, and ${this.#server.url} has ${listed(names, 10) || "none"}.`,
      "Name one with MUTSIEVE_MODEL or --model.",
    );
  }

  /** `send` calls `onLife` whenever the server says something, which starts its time limit anew. */
  private async call<T>(
    signal: AbortSignal | undefined,
    send: (sdk: OpenAI, signal: AbortSignal, onLife: () => void) => Promise<T>,
  ): Promise<T> {
    const { APIError, APIConnectionError, OpenAI } = await import("openai");
    const { url, key, timeoutSeconds } = this.#server;
    // The OPENAI_ variables are meant for OpenAI, so none of them may reach this server.
    this.#sdk ??= withoutVariable(
      "OPENAI_CUSTOM_HEADERS",
      () =>
        new OpenAI({
          baseURL: url,
          apiKey: key ?? "none",
          adminAPIKey: null,
          organization: null,
          project: null,
          defaultHeaders: key ? {} : { Authorization: null },
          fetchOptions: { redirect: "error", ...dispatcherFor(timeoutSeconds) },
          logLevel: "off",
          maxRetries: 0,
          timeout: Math.ceil(2 * timeoutSeconds * 1000),
        }),
    );
    const silence = new AbortController();
    const timer = setTimeout(() => silence.abort(), timeoutSeconds * 1000);
    try {
      const either = AbortSignal.any([silence.signal, ...(signal ? [signal] : [])]);
      return await send(this.#sdk, either, () => timer.refresh());
    } catch (error) {
      if (silence.signal.aborted) throw timedOut("The model server", timeoutSeconds);
      if (error instanceof ModelError) throw error;
      throw error instanceof APIError && !(error instanceof APIConnectionError)
        ? httpFailure(error, url, this.usage.model)
        : unreachable(url, networkCause(error));
    } finally {
      clearTimeout(timer);
    }
  }
}
