import type { z } from "zod";
import type { Model } from "./model.js";
import { ModelError } from "./service-errors.js";

/** A question about any number of items. */
export interface Question<Item, Reply> {
  /** The most items in one request. Free keys allow few requests, so this should be generous. */
  most: number;
  /** What the answer about one item may take. It makes the batches of a small model smaller. */
  tokensEach: number;
  request(batch: Item[]): string;
  schema(batch: Item[]): z.ZodType<Reply>;
}

/** Asks in batches, and notes failures instead of throwing them, so that finished work is kept. */
export class BatchClient {
  readonly failures: ModelError[] = [];

  constructor(readonly model: Model) {}

  get isStopped(): boolean {
    return this.failures.some(({ endsTheWork }) => endsTheWork);
  }

  /** The last failure, which is the one that stopped the requests if any did. */
  get failure(): ModelError | undefined {
    return this.failures.at(-1);
  }

  /** The replies that came. */
  askInBatches<Item, Reply>(items: readonly Item[], question: Question<Item, Reply>) {
    const size = Math.min(question.most, this.model.answersInAReply(question.tokensEach));
    return this.ask(items, size, question, true);
  }

  /** A batch that is too long is halved until it fits. One whose reply is cut off is halved once. */
  private async ask<Item, Reply>(
    items: readonly Item[],
    size: number,
    question: Question<Item, Reply>,
    mayRepeat: boolean,
  ): Promise<Reply[]> {
    const replies: Reply[] = [];
    for (let start = 0; start < items.length && !this.isStopped; start += size) {
      const batch = items.slice(start, start + size);
      try {
        replies.push(await this.model.ask(question.request(batch), question.schema(batch)));
      } catch (error) {
        if (!(error instanceof ModelError)) throw error;
        const isTooLong = error.kind === "tooLong";
        if (batch.length > 1 && (isTooLong || (error.kind === "cutOff" && mayRepeat))) {
          const half = Math.ceil(batch.length / 2);
          replies.push(...(await this.ask(batch, half, question, mayRepeat && isTooLong)));
        } else this.failures.push(error);
      }
    }
    return replies;
  }
}
