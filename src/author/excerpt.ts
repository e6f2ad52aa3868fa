import type { FunctionOutline, SourceFile } from "../model/outline.js";
import { SourceText } from "../model/source-text.js";
import { shortened } from "../model/wording.js";
import { fenced } from "../provider/prompt.js";

/** The shares of a request that a whole file, and a part of one, may take. */
const SHARE = { whole: 1 / 8, part: 1 / 2 };
const LONGEST_LINE = 1000;

export interface Focus {
  /** The functions that hold these lines are always whole. */
  lines: readonly number[];
  /** The longest request, in characters. */
  room: number;
  /** Comments to put at the ends of lines. Small models cannot count their way to a line. */
  notes?: ReadonlyMap<number, string>;
}

function written(
  source: SourceText,
  notes: Focus["notes"],
  left: { bodiless: FunctionOutline[]; out: FunctionOutline[] },
): string {
  const bodies = left.bodiless.filter(({ bodyLine, defLine }) => bodyLine > defLine);
  const elided = new Map(bodies.map(({ bodyLine, endLine }) => [bodyLine, endLine]));
  const dropped = new Map(left.out.map(({ firstLine, endLine }) => [firstLine, endLine]));
  const kept: string[] = [];
  for (let line = 1; line <= source.lineCount; line++) {
    const [text, note] = [shortened(source.lines(line), LONGEST_LINE), notes?.get(line)];
    if (elided.has(line)) kept.push(text.replace(/\S.*/, "..."));
    else if (!dropped.has(line)) kept.push(note ? `${text}  # ${note}` : text);
    line = elided.get(line) ?? dropped.get(line) ?? line;
  }
  return kept.join("\n").replace(/\n{4,}/g, "\n\n\n");
}

/** Shortens a file to fit a request. The code least related to the focus goes first. */
export function excerpt(file: SourceFile, { lines, room, notes }: Focus): string {
  const source = new SourceText(file.text.trimEnd());
  const { functions } = file.outline;
  const wanted = functions.filter(({ firstLine, endLine }) =>
    lines.some((line) => firstLine <= line && line <= endLine),
  );
  const words = new Set(
    wanted.flatMap(
      ({ firstLine, endLine, className }) =>
        `${className ?? ""} ${source.lines(firstLine, endLine)}`.match(/\p{ID_Continue}+/gu) ?? [],
    ),
  );
  const isUsed = ({ name, className }: FunctionOutline) =>
    words.has(name === "__init__" ? (className ?? "") : name);
  const others = functions.filter((each) => !wanted.includes(each));
  const [used, unused] = [others.filter(isUsed), others.filter((each) => !isUsed(each))];
  if (file.text.length <= room * SHARE.whole)
    return fenced(written(source, notes, { bodiless: [], out: [] }));
  let text = "";
  for (const left of [
    { bodiless: unused, out: [] },
    { bodiless: [], out: unused },
    { bodiless: used, out: unused },
  ]) {
    text = written(source, notes, left);
    if (text.length <= room * SHARE.part) return fenced(text);
  }
  const alone = wanted.map(({ className, firstLine, endLine }) =>
    [className && `class ${className}:`, source.lines(firstLine, endLine)]
      .filter(Boolean)
      .join("\n"),
  );
  return fenced(alone.join("\n\n") || text);
}
