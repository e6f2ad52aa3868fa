import type { z } from "zod";
import type { Usage } from "./usage.js";

/** Python source runs at three to four characters a token, and servers offer no common counter. */
export const CHARACTERS_IN_A_TOKEN = 3;

export interface ModelRequest {
  system: string;
  prompt: string;
  /** What the reply must fit. */
  schema: z.ZodType;
  signal: AbortSignal | undefined;
}

export interface Completion {
  text: string;
  /** The token limit at which the reply was cut off, if it was. */
  cutOffAt?: number;
}

/** A service that runs a model. Its methods throw a `ModelError`, and never wait to try again. */
export interface Provider {
  /** The model, and what it has been used for so far. */
  readonly usage: Usage;
  /** The most tokens in a prompt, and in a reply. */
  readonly limits: { promptTokens: number; replyTokens: number };
  complete(request: ModelRequest): Promise<Completion>;
  /** Describes the model, if the service has it. Sends no code. */
  check(signal: AbortSignal | undefined): Promise<string>;
}
