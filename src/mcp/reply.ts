import { AGENT_STYLE, paragraphs, type Style } from "../text/style.js";

/** Some clients show the model only the text, and others only the data, so each is complete. */
export interface ToolReply {
  data: Record<string, unknown>;
  text: string;
}

/** A line names a step if it changes with the way that steps are named. Quoted code does not. */
function linesWithSteps(render: (style: Style) => string, text: string): string[] {
  const without = render({ ...AGENT_STYLE, step: () => "" }).split("\n");
  return text.split("\n").filter((line, index) => line !== without[index]);
}

/** A result in both forms. The data gets the text's advice and the `hints` as its field `next`. */
export function reply(
  data: Record<string, unknown>,
  render: (style: Style) => string,
  ...hints: (string | false | undefined)[]
): ToolReply {
  const text = render(AGENT_STYLE);
  const next = [...linesWithSteps(render, text), ...hints].filter(Boolean).join(" ");
  return { data: next ? { ...data, next } : data, text: paragraphs(text, ...hints) };
}
