import { setTimeout as delay } from "node:timers/promises";
import type { z } from "zod";
import type { Context } from "../model/context.js";
import { MutsieveError, throwIfAborted } from "../model/errors.js";
import { prompt } from "./prompt.js";
import { CHARACTERS_IN_A_TOKEN, type Completion, type Provider } from "./provider.js";
import { readReply } from "./reply.js";
import * as failures from "./service-errors.js";
import { chooseProvider, HOW_TO_SET_A_MODEL, knownKeys, type ModelInput } from "./settings.js";
import type { Usage } from "./usage.js";

/** Tokens set aside for the system prompt, the chat template, and the error text of a retry. */
const OVERHEAD_TOKENS = 250;
/** An overload often lasts a minute or two. The waits double from one second. */
const MOST_ATTEMPTS = { unavailable: 8, other: 4 };
const MOST_SECONDS_OF_WAITING = 180;

/** One operation's use of a model. Nothing is loaded or sent before the first `ask`. */
export class Model {
  /** Private at run time too, so that printing or serialising a model cannot show a key. */
  readonly #keys: string[];

  private constructor(
    readonly provider: Provider,
    input: ModelInput,
    private readonly context: Context,
  ) {
    // A placeholder as short as "x", which a local server may accept, is no secret.
    this.#keys = knownKeys(input).filter((key) => key.length >= 12);
  }

  /** `undefined` when none is set up, or none is wanted. */
  static optional(input: ModelInput, context: Context): Model | undefined {
    if (input.model === false) return undefined;
    if (input.model) return Model.required(input, context, "--model");
    const provider = chooseProvider(input);
    return provider && new Model(provider, input, context);
  }

  /** `purpose` starts the sentence that says a model is needed, such as "Writing tests". */
  static required(input: ModelInput, context: Context, purpose: string): Model {
    const provider = input.model === false ? undefined : chooseProvider(input);
    if (provider) return new Model(provider, input, context);
    throw new MutsieveError(`${purpose} needs a model, and none is set.`, HOW_TO_SET_A_MODEL);
  }

  get usage(): Usage {
    return this.provider.usage;
  }

  /** The longest request, in characters. */
  get room(): number {
    return (this.provider.limits.promptTokens - OVERHEAD_TOKENS) * CHARACTERS_IN_A_TOKEN;
  }

  /** How many answers of this size fit in one reply. At least one. */
  answersInAReply(tokens: number): number {
    return Math.max(1, Math.floor(this.provider.limits.replyTokens / tokens));
  }

  /** Describes the model, if the service has it. Sends no code. */
  check(): Promise<string> {
    return this.withoutKeysInErrors(this.provider.check(this.context.signal));
  }

  /** Throws a `ModelError` if no reply fits the schema. An unreadable one is asked for once more. */
  async ask<T>(request: string, schema: z.ZodType<T>): Promise<T> {
    if (request.length > this.room)
      throw failures.tooLong(
        `it needs about ${Math.ceil(request.length / CHARACTERS_IN_A_TOKEN)} tokens, and there is room for ${this.room / CHARACTERS_IN_A_TOKEN}`,
      );
    const first = readReply(await this.replyTo(request, schema), schema);
    if ("value" in first) return first.value;
    const again = prompt("unreadable", { request, problem: first.problem });
    const second = readReply(await this.replyTo(again, schema), schema);
    if ("value" in second) return second.value;
    throw failures.unreadable(second.problem);
  }

  private async replyTo(request: string, schema: z.ZodType): Promise<string> {
    const { text, cutOffAt } = await this.sendWithRetries(this.withoutKeys(request), schema);
    if (cutOffAt !== undefined) throw failures.cutOff(cutOffAt);
    if (text.trim() === "") throw failures.emptyReply();
    return this.withoutKeys(text);
  }

  private async sendWithRetries(request: string, schema: z.ZodType): Promise<Completion> {
    const { signal, onNotice } = this.context;
    const whole = { system: prompt("system"), prompt: request, schema, signal };
    for (let attempt = 1, waited = 0; ; attempt++) {
      throwIfAborted(signal);
      try {
        return await this.withoutKeysInErrors(this.provider.complete(whole));
      } catch (error) {
        if (!(error instanceof failures.ModelError) || !error.retry) throw error;
        const seconds = error.retry.seconds ?? 2 ** (attempt - 1);
        const most = MOST_ATTEMPTS[error.kind === "unavailable" ? "unavailable" : "other"];
        waited += seconds;
        if (attempt >= most || waited > MOST_SECONDS_OF_WAITING) throw error;
        onNotice?.(`${error.problem} Trying again in ${Math.ceil(seconds)} s.`);
        await delay(seconds * 1000, undefined, { signal }).catch(() => {});
      }
    }
  }

  /** Services quote a key that they refuse. */
  private withoutKeysInErrors<T>(work: Promise<T>): Promise<T> {
    return work.catch((error) => {
      throwIfAborted(this.context.signal);
      if (!(error instanceof failures.ModelError)) throw error;
      const { kind, problem, fix, retry } = error;
      throw new failures.ModelError(kind, failures.brief(this.withoutKeys(problem)), fix, retry);
    });
  }

  private withoutKeys(text: string): string {
    return this.#keys.reduce((rest, key) => rest.replaceAll(key, "[API key]"), text);
  }
}
