import { jsonrepair } from "jsonrepair";
import type { z } from "zod";
import { shortened } from "../model/wording.js";

export type ParsedReply<T> = { value: T } | { problem: string };

const MOST_ISSUES = 3;

/** The parts of a reply that may be its JSON, likeliest first. */
function candidates(reply: string): string[] {
  const inFence = /^[ \t]*```[\w-]*[ \t]*\r?\n(.*?)^[ \t]*```[ \t]*\r?$/ms.exec(reply)?.[1];
  const start = reply.search(/[{[]/);
  const end = Math.max(reply.lastIndexOf("}"), reply.lastIndexOf("]"));
  return [inFence, start >= 0 ? reply.slice(start, end + 1) : undefined, reply].flatMap(
    (text) => text || [],
  );
}

function* documents(reply: string): Generator<unknown> {
  const texts = candidates(reply);
  const attempts = [
    ...[reply, ...texts].map((text) => () => text),
    ...texts.map((text) => () => jsonrepair(text)),
  ];
  for (const attempt of attempts) {
    try {
      yield JSON.parse(attempt());
    } catch {
      // The next attempt may do better.
    }
  }
}

/** Reads a model's JSON, through fences, prose, trailing commas, bare keys, `True` and `None`. */
export function readReply<T>(reply: string, schema: z.ZodType<T>): ParsedReply<T> {
  let problem: string | undefined;
  for (const document of documents(reply)) {
    const parsed = schema.safeParse(document);
    if (parsed.success) return { value: parsed.data };
    if (typeof document !== "object") continue;
    problem ??= parsed.error.issues
      .slice(0, MOST_ISSUES)
      .map(({ path, message }) => `${path.join(".") || "the document"}: ${message}`)
      .join("; ");
  }
  return { problem: shortened(problem ?? "it is not JSON", 400) };
}

/** Code that a model wrapped in a Markdown fence, without the fence. */
export function withoutFence(code: string): string {
  return /^\s*```[\w-]*[ \t]*\r?\n(.*)\n[ \t]*```\s*$/s.exec(code)?.[1] ?? code;
}
