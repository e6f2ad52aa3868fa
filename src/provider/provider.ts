import type { z } from "zod";
import type { Usage } from "./usage.js";

export interface ModelRequest {
  system: string;
  prompt: string;
  /** What the reply must fit. */
  schema: z.ZodType;
  signal: AbortSignal | undefined;
}

export interface Completion {
  text: string;
  /** It reached its length limit. */
  isCutOff: boolean;
}

/** A service that runs a model. Its methods try once, and throw a `ModelError` if that fails. */
export interface Provider {
  /** The model, and what it has been used for so far. */
  readonly usage: Usage;
  /** The most tokens in a prompt, and in a reply. */
  readonly limits: { promptTokens: number; replyTokens: number };
  complete(request: ModelRequest): Promise<Completion>;
  /** Describes the model, if the service has it. Sends no code. */
  check(signal: AbortSignal | undefined): Promise<string>;
}
