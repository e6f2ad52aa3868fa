import { styleText } from "node:util";
import type { Style } from "../text/style.js";

export function styleFor(stream: NodeJS.WriteStream): Style {
  return {
    paint: (colour, text) => text && styleText(colour, text, { stream }),
    step: (command) => `\`mutsieve ${command}\``,
  };
}

/** Source code and test names must not drive the terminal. Colours are harmless, and stay. */
export function printable(text: string): string {
  return text.replace(/\p{Cc}(\[\d+m)?/gu, (found) =>
    /^[\n\t]/.test(found) || found.startsWith("\x1b[") ? found : `\ufffd${found.slice(1)}`,
  );
}
