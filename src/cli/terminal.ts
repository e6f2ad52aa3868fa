import { styleText } from "node:util";
import { throwIfAborted } from "../model/errors.js";
import { visible } from "../report/escape.js";
import type { Style } from "../text/style.js";

/** Starts our own colour codes until they are printed. No decoded text holds a lone surrogate. */
const OWN_CODE = "\udbff[";
const CODE = "\x1b[";

/** The colours for a stream. Text in this style must go through `printable` before it is shown. */
export function styleFor(stream: NodeJS.WriteStream): Style {
  return {
    paint(colour, text) {
      const codes = styleText(colour, "*", { stream }).replaceAll(CODE, OWN_CODE);
      return text && codes.split("*").join(text);
    },
    step: (command) => `\`mutsieve ${command}\``,
  };
}

/** Writes out the control characters of source code and test names, which could hide or forge text. */
export function printable(text: string): string {
  return text.split(OWN_CODE).map(visible).join(CODE);
}

/** Asks a yes-or-no question. The end of the input counts as no. */
export async function confirm(question: string, signal?: AbortSignal): Promise<boolean> {
  const { createInterface } = await import("node:readline");
  process.stdout.write(`${question} [y/N] `);
  const lines = createInterface({ input: process.stdin, signal });
  const { value: answer = "" } = await lines[Symbol.asyncIterator]().next();
  lines.close();
  throwIfAborted(signal);
  return /^y(es)?$/i.test(answer.trim());
}
