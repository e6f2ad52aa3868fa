import { readFileSync } from "node:fs";
import { packageFile } from "../system/package-files.js";

export type PromptValues = Record<string, string | number>;

/** Replaces each `{{name}}` in one pass, so a value that holds braces stays as it is. */
export function fill(template: string, values: PromptValues): string {
  return template.replace(/\{\{(\w+)\}\}/g, (_, name: string) => {
    if (!Object.hasOwn(values, name)) throw new Error(`A prompt lacks a value for {{${name}}}.`);
    return String(values[name]);
  });
}

/** The prompt `prompts/<name>.md`, or the file at a URL, with its values filled in. */
export function prompt(name: string | URL, values: PromptValues = {}): string {
  const file = name instanceof URL ? name : packageFile(`author/prompts/${name}.md`);
  // A part that is empty takes its blank line with it.
  const template = readFileSync(file, "utf8").replace(/^\{\{(\w+)\}\}\n\n/gm, (whole, part) =>
    values[part] === "" ? "" : whole,
  );
  return fill(template, values).trim();
}

/** Quotes text in a Markdown fence that nothing in the text can close. */
export function fenced(text: string, language = "python"): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}${language}\n${text.trimEnd()}\n${fence}`;
}
