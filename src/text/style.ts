export type Colour = "bold" | "dim" | "red" | "green" | "yellow" | "cyan";

/** How text is formatted for its reader: a person at a terminal, or an agent over MCP. */
export interface Style {
  paint(colour: Colour, text: string): string;
  /** Names a next step: as a command line, or as a tool call. */
  step(command: string, tool: string): string;
}

export const AGENT_STYLE: Style = { paint: (_, text) => text, step: (_, tool) => tool };

export function indented(text: string, by = "  "): string {
  return text.replace(/^(?=.)/gm, by);
}

/** Joins the parts that have any text, with a blank line between them. */
export function paragraphs(...parts: (string | string[] | false | undefined)[]): string {
  return parts
    .map((part) => (Array.isArray(part) ? part.join("\n") : part))
    .filter(Boolean)
    .join("\n\n");
}

/** The first column is aligned left, and the rest right. */
export function table(rows: string[][]): string[] {
  const widths = (rows[0] ?? []).map((_, column) =>
    rows.reduce((most, row) => Math.max(most, row[column]?.length ?? 0), 0),
  );
  const cell = (text: string, column: number) =>
    column === 0 ? text.padEnd(widths[0] ?? 0) : text.padStart(widths[column] ?? 0);
  return rows.map((row) => row.map(cell).join("  ").trimEnd());
}

export function diffText(diff: string, style: Style): string {
  return diff.replace(/^[-+].*/gm, (line) =>
    style.paint(line.startsWith("-") ? "red" : "green", line),
  );
}
