import { styleText } from "node:util";
import { throwIfAborted } from "../model/errors.js";
import type { Style } from "../text/style.js";

export function styleFor(stream: NodeJS.WriteStream): Style {
  return {
    paint: (colour, text) => text && styleText(colour, text, { stream }),
    step: (command) => `\`mutsieve ${command}\``,
  };
}

/** Replaces control characters, which source code and test names may hold. Colour codes stay. */
export function printable(text: string): string {
  return text.replace(/\p{Cc}(\[\d+m)?/gu, (found) =>
    /^[\n\t]/.test(found) || found.startsWith("\x1b[") ? found : `\ufffd${found.slice(1)}`,
  );
}

/** Only a yes is a yes: the end of the input is not. */
export async function confirm(question: string, signal?: AbortSignal): Promise<boolean> {
  const { createInterface } = await import("node:readline");
  process.stdout.write(`${question} [y/N] `);
  const lines = createInterface({ input: process.stdin, signal });
  const { value: answer = "" } = await lines[Symbol.asyncIterator]().next();
  lines.close();
  throwIfAborted(signal);
  return /^y(es)?$/i.test(answer.trim());
}
