import type { GoogleGenAI } from "@google/genai";
import { withoutVariable } from "./environment.js";
import { httpFailure, unreachable } from "./gemini-errors.js";
import type { Completion, ModelRequest, Provider } from "./provider.js";
import { geminiSchema } from "./reply-schema.js";
import { blocked, networkCause, timedOut } from "./service-errors.js";
import { noUsage, type Usage } from "./usage.js";

const FINISHED = ["STOP", "FINISH_REASON_UNSPECIFIED"];
const MOST_CONTINUATIONS = 3;

export class Gemini implements Provider {
  /** The context is larger than this, but a request of that size is slow and dear. */
  readonly limits = { promptTokens: 150_000, replyTokens: 65_536 };
  readonly usage: Usage;
  /** Private at run time too, so that printing or serialising a client cannot show the key. */
  readonly #key: string;
  #sdk: GoogleGenAI | undefined;

  constructor(
    key: string,
    model: string,
    private readonly timeoutSeconds: number,
  ) {
    this.#key = key;
    this.usage = noUsage("gemini", model);
  }

  async check(signal: AbortSignal | undefined): Promise<string> {
    const { model } = this.usage;
    await this.call(signal, (sdk, abortSignal) =>
      sdk.models.get({ model, config: { abortSignal } }),
    );
    return `${model} at Gemini`;
  }

  /** The SDK would continue a long reply itself, with no bound and no count of its requests. */
  async complete(request: ModelRequest): Promise<Completion> {
    let text = "";
    let continuationToken: string | undefined;
    for (let continuations = 0; continuations <= MOST_CONTINUATIONS; continuations++) {
      const { candidates, promptFeedback } = await this.generate(request, continuationToken);
      if (promptFeedback?.blockReason)
        throw blocked("Gemini", "prompt", promptFeedback.blockReason);
      const [candidate] = candidates ?? [];
      const parts = candidate?.content?.parts ?? [];
      text += parts.map((part) => (part.thought ? "" : part.text)).join("");
      continuationToken = candidate?.continuationToken;
      const reason: string =
        candidate?.finishReason ?? (continuationToken ? "CONTINUATION" : "STOP");
      if (FINISHED.includes(reason)) return { text };
      if (reason !== "CONTINUATION" && reason !== "MAX_TOKENS")
        throw blocked("Gemini", "reply", reason);
      if (reason === "MAX_TOKENS" || !continuationToken) break;
    }
    return { text, cutOffAt: this.limits.replyTokens };
  }

  private async generate(request: ModelRequest, continuationToken: string | undefined) {
    const config = {
      systemInstruction: request.system,
      responseMimeType: "application/json",
      responseJsonSchema: geminiSchema(request.schema),
      store: false,
      automaticContinuation: false,
      continuationToken,
    };
    const { model } = this.usage;
    this.usage.requests++;
    const response = await this.call(request.signal, (sdk, abortSignal) =>
      sdk.models.generateContent({
        model,
        contents: request.prompt,
        config: { ...config, abortSignal },
      }),
    );
    const used = response.usageMetadata;
    this.usage.inputTokens += used?.promptTokenCount ?? 0;
    this.usage.outputTokens += (used?.candidatesTokenCount ?? 0) + (used?.thoughtsTokenCount ?? 0);
    return response;
  }

  private async call<T>(
    signal: AbortSignal | undefined,
    send: (sdk: GoogleGenAI, signal: AbortSignal) => Promise<T>,
  ): Promise<T> {
    const { ApiError, GoogleGenAI } = await import("@google/genai");
    this.#sdk ??= withoutVariable(
      // The SDK would warn that it prefers this variable, though it uses the key that it is given.
      "GOOGLE_API_KEY",
      () => new GoogleGenAI({ apiKey: this.#key, vertexai: false }),
    );
    const deadline = AbortSignal.timeout(Math.ceil(this.timeoutSeconds * 1000));
    try {
      return await send(this.#sdk, AbortSignal.any([deadline, ...(signal ? [signal] : [])]));
    } catch (error) {
      if (deadline.aborted) throw timedOut("Gemini", this.timeoutSeconds);
      throw error instanceof ApiError
        ? httpFailure(error.status, error.message, this.usage.model)
        : unreachable(networkCause(error));
    }
  }
}
