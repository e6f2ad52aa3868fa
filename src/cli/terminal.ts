import type { Colour, Style } from "../text/style.js";

const CODES: Record<Colour, number> = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33, cyan: 36 };

export function styleFor(stream: NodeJS.WriteStream): Style {
  const { NO_COLOR, FORCE_COLOR, TERM } = process.env;
  const hasColour =
    !NO_COLOR && (FORCE_COLOR ? FORCE_COLOR !== "0" : stream.isTTY && TERM !== "dumb");
  return {
    paint: (colour, text) => (hasColour && text ? `\x1b[${CODES[colour]}m${text}\x1b[0m` : text),
    step: (command) => `\`mutsieve ${command}\``,
  };
}

/** Source code and test names must not drive the terminal. Colours are harmless, and stay. */
export function printable(text: string): string {
  return text.replace(/\p{Cc}(\[\d+m)?/gu, (found) =>
    /^[\n\t]/.test(found) || found.startsWith("\x1b[") ? found : `\ufffd${found.slice(1)}`,
  );
}
