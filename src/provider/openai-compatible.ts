import type { OpenAI } from "openai";
import { listed } from "../model/wording.js";
import { dispatcherFor } from "./dispatcher.js";
import { withoutVariable } from "./environment.js";
import { httpFailure, noSuchModel, unreachable } from "./openai-errors.js";
import type { Completion, ModelRequest, Provider } from "./provider.js";
import { strictSchema } from "./reply-schema.js";
import { blocked, ModelError, networkCause, timedOut } from "./service-errors.js";
import { noUsage, type Usage } from "./usage.js";

export interface Server {
  url: string;
  key: string | undefined;
  /** Default: the server's only model. */
  model: string | undefined;
  contextTokens: number;
  /** Default: the server's. Some hosted models refuse any other. */
  temperature: number | undefined;
  /** The longest silence. A slow machine may take longer than this over a whole reply. */
  timeoutSeconds: number;
}

/** Hosted models refuse a limit above their own, and this one is common to them. */
const MOST_REPLY_TOKENS = 16_384;

/** llama.cpp, Ollama, vLLM, LM Studio, or any other server of OpenAI's chat completions. */
export class OpenAiCompatible implements Provider {
  readonly limits: Provider["limits"];
  readonly usage: Usage;
  /** Private at run time too, so that printing or serialising a client cannot show the key. */
  readonly #server: Server;
  #sdk: OpenAI | undefined;

  constructor(server: Server) {
    this.#server = server;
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

  async complete({ system, prompt, schema, signal }: ModelRequest): Promise<Completion> {
    this.usage.model ||= this.onlyOf(await this.listModels(signal));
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
          max_completion_tokens: this.limits.replyTokens,
          temperature: this.#server.temperature,
          stream: true,
          stream_options: { include_usage: true },
        },
        { signal },
      );
      return this.read(stream, onLife);
    });
  }

  private async read(stream: AsyncIterable<OpenAI.ChatCompletionChunk>, onLife: () => void) {
    let text = "";
    let pieces = 0;
    let reason: string | undefined;
    let used: OpenAI.CompletionUsage | undefined;
    for await (const { choices, usage } of stream) {
      onLife();
      const choice = choices?.[0];
      text += choice?.delta?.content ?? "";
      reason = choice?.delta?.refusal ? "refusal" : (reason ?? choice?.finish_reason ?? undefined);
      used = usage ?? used;
      // Ollama ignores the limit in the request, and a small model can repeat itself without end.
      if (choice?.delta?.content && ++pieces > this.limits.replyTokens) {
        reason = "length";
        break;
      }
    }
    this.usage.inputTokens += used?.prompt_tokens ?? 0;
    this.usage.outputTokens += used?.completion_tokens ?? pieces;
    if (reason === undefined)
      throw new Error("its reply ended early, or was no stream of completions");
    if (reason === "refusal" || reason === "content_filter")
      throw blocked("The model server", "reply", reason);
    return { text, isCutOff: reason === "length" };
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
