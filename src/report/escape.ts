/** Control characters, bidirectional marks, lone surrogates, and U+FFFE and U+FFFF. */
const UNPRINTABLE = /[\p{Cc}\p{Cs}\u2028-\u202e\u2066-\u2069\ufffe\uffff]/gu;

/** Writes out, as Python would, the characters that a format or its reader could not show. */
export function visible(text: string): string {
  return text.replace(UNPRINTABLE, (character) => {
    if (character === "\n" || character === "\t") return character;
    const code = character.charCodeAt(0).toString(16);
    return code.length <= 2 ? `\\x${code.padStart(2, "0")}` : `\\u${code}`;
  });
}

export function entity(character: string): string {
  return `&#${character.charCodeAt(0)};`;
}

/** Escapes the content of an HTML or XML element. */
export function markup(text: string): string {
  return visible(text).replace(/[&<>"']/g, entity);
}

/** Escapes an attribute, in which a parser would turn line breaks and tabs into spaces. */
export function attribute(text: string): string {
  return markup(text).replace(/[\n\t]/g, entity);
}

/** Renders a sentence in which backticks mark code. */
export function withCode(
  sentence: string,
  plain: (text: string) => string,
  code: (text: string) => string,
): string {
  return sentence
    .split(/`([^`]+)`/)
    .map((part, index) => (index % 2 === 0 ? plain(part) : code(part)))
    .join("");
}

/** A Markdown code block that no text can close. */
export function fenced(language: string, text: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}${language}\n${visible(text)}\n${fence}`;
}
