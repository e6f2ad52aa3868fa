import type { FunctionOutline, SourceFile } from "../model/outline.js";
import { SourceText } from "../model/source-text.js";
import { shortened } from "../model/wording.js";
import { fenced } from "../provider/prompt.js";

/** A file up to this size is sent whole. */
const WHOLE_FILE_CHARACTERS = 60_000;
const MOST_CHARACTERS = 200_000;

/** A file for a prompt, with line numbers. A long one keeps only the functions that hold `lines`. */
export function excerpt(file: SourceFile, lines: readonly number[]): string {
  const source = new SourceText(file.text.trimEnd());
  const isWanted = ({ firstLine, endLine }: FunctionOutline) =>
    lines.some((line) => firstLine <= line && line <= endLine);
  const isLong = file.text.length > WHOLE_FILE_CHARACTERS;
  const elided = new Map(
    file.outline.functions
      .filter((each) => isLong && !isWanted(each) && each.bodyLine > each.defLine)
      .map(({ bodyLine, endLine }) => [bodyLine, endLine]),
  );
  const numbered: string[] = [];
  for (let line = 1; line <= source.lineCount; line++) {
    const [text, end] = [source.lines(line), elided.get(line)];
    numbered.push(
      `${line}| ${end ? text.replace(/\S.*/, "...") : shortened(text, 1000)}`.trimEnd(),
    );
    line = end ?? line;
  }
  return fenced(shortened(numbered.join("\n"), MOST_CHARACTERS));
}
