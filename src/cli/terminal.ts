import { styleText } from "node:util";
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
