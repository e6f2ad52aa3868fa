export function plural(count: number, noun: string, many = `${noun}s`): string {
  return `${count} ${count === 1 ? noun : many}`;
}

/** "a, b, c and 4 more". */
export function listed(items: readonly string[], most = 5): string {
  const shown = items.slice(0, most).join(", ");
  return items.length > most ? `${shown} and ${items.length - most} more` : shown;
}

export function shortened(text: string, most: number): string {
  return text.length > most ? `${text.slice(0, most - 1)}…` : text;
}

/** The last lines of a program's output, indented to be quoted in a message. */
export function quotedTail(output: string, lines = 25): string {
  const tail = output.trimEnd().split("\n").slice(-lines);
  return tail.map((line) => `  ${shortened(line, 300)}`).join("\n");
}
