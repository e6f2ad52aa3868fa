import type { z } from "zod";
import type { Model } from "./model.js";
import { ModelError } from "./service-errors.js";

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

  /** The replies that came. A batch whose reply is cut off is asked for again in halves, once. */
  async askInBatches<Item, Reply>(
    items: readonly Item[],
    size: number,
    request: (batch: Item[]) => string,
    schema: z.ZodType<Reply>,
    maySplit = true,
  ): Promise<Reply[]> {
    const replies: Reply[] = [];
    for (let start = 0; start < items.length && !this.isStopped; start += size) {
      const batch = items.slice(start, start + size);
      try {
        replies.push(await this.model.ask(request(batch), schema));
      } catch (error) {
        if (!(error instanceof ModelError)) throw error;
        if (error.kind === "cutOff" && maySplit && batch.length > 1) {
          const half = Math.ceil(batch.length / 2);
          replies.push(...(await this.askInBatches(batch, half, request, schema, false)));
        } else this.failures.push(error);
      }
    }
    return replies;
  }
}
