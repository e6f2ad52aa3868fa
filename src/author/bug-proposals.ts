import { z } from "zod";
import { unique } from "../model/collections.js";
import { type FunctionOutline, qualifiedName, type SourceFile } from "../model/outline.js";
import { SourceText } from "../model/source-text.js";
import { plural, shortened } from "../model/wording.js";
import type { NamedReplacement } from "../mutants/custom/edits.js";
import type { BatchClient } from "../provider/batches.js";
import { fenced, prompt } from "../provider/prompt.js";
import { between, oneOf } from "../provider/reply-schema.js";
import { excerpt } from "./excerpt.js";

/** A small model misquotes a line unless it picks from a list. Services refuse a long list. */
const MOST_LINES_TO_PICK_FROM = 60;
const LONGEST_NAME = 120;

const bugSchema = z.object({
  function: z.string(),
  old: z.string(),
  new: z.string(),
  name: z.string().default(""),
});
type Bug = z.infer<typeof bugSchema>;

/** A function's lines by their numbers, without indentation, comments or its docstring. */
function codeLines(text: SourceText, owner: FunctionOutline): [number, string][] {
  const lines: [number, string][] = [];
  for (let line = owner.firstLine; line <= owner.endLine; line++) {
    const code = text.lines(line).trim();
    const isDocstring = owner.bodyLine <= line && line <= (owner.docstringEndLine ?? 0);
    if (code && !code.startsWith("#") && !isDocstring) lines.push([line, code]);
  }
  return lines;
}

const withoutLayout = (code: string) => code.replace(/\s#[^"'\n]*$/gm, "").replace(/\s/g, "");

/** A line as the list has it. OpenAI refuses a list with a double quote. */
const asChoice = (code: string) => code.replaceAll('"', "'");

/** The bug as `try` takes it. */
function replacementFor({ path, text, outline }: SourceFile, bug: Bug): NamedReplacement {
  const source = new SourceText(text);
  const quoted = bug.old.trim();
  const first = quoted.split("\n")[0] ?? "";
  const lines = outline.functions
    .filter((each) => qualifiedName(each) === bug.function)
    .flatMap((each) => codeLines(source, each));
  const exact = lines.find(([, code]) => code.includes(first));
  const [line, old] = exact
    ? [exact[0], quoted]
    : (lines.find(([, code]) => asChoice(code) === quoted) ?? [undefined, quoted]);
  const written = bug.new.trim() || "pass";
  return {
    name: shortened(bug.name.replace(/\s+/g, " ").trim(), LONGEST_NAME) || undefined,
    file: path,
    line,
    old,
    // A new comment, other spacing or other quotes would pass for a bug that no test notices.
    new: asChoice(withoutLayout(written)) === asChoice(withoutLayout(old)) ? old : written,
  };
}

/** Up to `count` for each request, which holds as many functions as fit. None has been checked. */
export async function proposeBugs(
  client: BatchClient,
  source: SourceFile,
  concern: string,
  count: number,
): Promise<NamedReplacement[]> {
  const { functions } = source.outline;
  const text = new SourceText(source.text);
  const most = Math.min(count, client.model.answersInAReply(100));
  const replies = await client.askInBatches(functions, {
    most: Math.max(functions.length, 1),
    tokensEach: 1,
    request: (batch) =>
      prompt("bugs", {
        source: excerpt(source, {
          lines: batch.map(({ defLine }) => defLine),
          room: client.model.room,
        }),
        concern: fenced(concern, ""),
        bugs: plural(most, "realistic bug"),
        functions: batch.map((each) => `\`${qualifiedName(each)}\``).join(" or "),
      }),
    schema(batch) {
      const lines = unique(batch.flatMap((each) => codeLines(text, each).map(([, code]) => code)));
      const bug = bugSchema.extend({
        function: oneOf(batch.map(qualifiedName)),
        old: lines.length <= MOST_LINES_TO_PICK_FROM ? oneOf(lines.map(asChoice)) : z.string(),
      });
      return z.object({ bugs: between(1, most, bug) });
    },
  });
  const bugs = replies
    .flatMap((reply) => reply.bugs.filter(({ old }) => old.trim()).slice(0, most))
    .map((bug) => replacementFor(source, bug));
  return [...new Map(bugs.map((each) => [`${each.line} ${each.old} ${each.new}`, each])).values()];
}
