function quoted(word: string): string {
  return /^[\w./=:,@+-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

/** A command for a person to paste, or for a file of theirs. Nothing of ours runs it. */
export function shellLine(words: string[]): string {
  return words.map(quoted).join(" ");
}
