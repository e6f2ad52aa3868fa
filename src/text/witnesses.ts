import { groupBy } from "../model/collections.js";
import { shortId, typableId } from "../model/mutant-names.js";
import { formatScore } from "../model/score.js";
import { isUnfinished } from "../model/witness.js";
import { listed, plural, shortened } from "../model/wording.js";
import type { ExplainResult } from "../operations/explain.js";
import type { KillResult } from "../operations/kill.js";
import { diffText, indented, paragraphs, type Style } from "./style.js";
import { usageText } from "./usage.js";

const MOST_REMAINING = 10;

type Explained = ExplainResult["mutants"][number];

/** The other survivors of a gap, with a line for each thing that was found. */
function sameGapLines({ witness }: Explained, others: Explained[], style: Style): string[] {
  return [...groupBy(others, (each) => each.witness.description)].map(([description, alike]) => {
    const ids = style.paint("cyan", listed(alike.map(({ id }) => shortId(id))));
    return description === witness.description
      ? `The same holds for ${ids}.`
      : `In the same gap, ${ids}: ${description}`;
  });
}

function entryText(entry: Explained, others: Explained[], style: Style): string {
  const { id, file, line, diff, witness } = entry;
  const test = witness.outcome === "found" ? witness.existingTest : undefined;
  const doubt = witness.outcome === "found" && witness.doubt;
  const details = [
    diffText(diff, style),
    witness.outcome === "found" ? witness.description : style.paint("dim", witness.description),
    ...(doubt ? [`The original may be wrong here. ${doubt}`] : []),
    ...(test ? [`${test.id} already makes this call. It should check: ${test.shouldAssert}`] : []),
    ...sameGapLines(entry, others, style),
  ];
  return `${style.paint("bold", `${file}:${line}`)}  ${style.paint("cyan", typableId(id))}\n${indented(details.join("\n"))}`;
}

function noSurvivors({ others, scope }: Pick<ExplainResult, "others" | "scope">): string {
  return `There are no ${others > 0 ? "material " : ""}survivors${scope ? ` in ${scope}` : ""}.`;
}

export function explainText({ mutants, others, scope }: ExplainResult, style: Style): string {
  const unfinished = mutants.filter(({ witness }) => isUnfinished(witness)).length;
  const count = (outcome: string) =>
    mutants.filter(({ witness }) => witness.outcome === outcome).length;
  const rest = others > 0 && `${style.step("explain --all", "all")} takes ${others} more.`;
  if (mutants.length === 0) return paragraphs(noSurvivors({ others, scope }), rest);
  const unsearched = count("skipped") - unfinished;
  const tally = [
    `Found a witness for ${count("found")} of ${plural(mutants.length, "survivor")}${scope ? ` in ${scope}` : ""}`,
    ...(count("wording") > 0 ? [`${count("wording")} changed only wording`] : []),
    ...(unfinished > 0 ? [`${unfinished} ran out of time, and will go on if you ask again`] : []),
    ...(unsearched > 0 ? [`${unsearched} could not be searched`] : []),
  ];
  const next =
    count("found") > 0 && `${style.step("kill", "kill_survivors")} turns witnesses into tests.`;
  const byGap = groupBy(mutants, ({ gap }) => gap);
  return paragraphs(
    ...(byGap.get(undefined) ?? []).map((each) => entryText(each, byGap.get(each.id) ?? [], style)),
    [`${tally.join("; ")}.`, next, rest].filter(Boolean).join(" "),
  );
}

function fileText(file: KillResult["files"][number], style: Style, showsCode: boolean): string {
  const title = `${style.paint("bold", file.path)}  ${plural(file.tests.length, "test")}`;
  if (file.diff) return `${title}\n\n${diffText(file.diff.trimEnd(), style)}`;
  return showsCode && file.text ? `${title}\n\n${file.text.trimEnd()}` : title;
}

function remainingText({ remaining }: KillResult, style: Style, total: number): string[] {
  const shown = remaining.filter(({ gap }) => !gap).slice(0, MOST_REMAINING);
  const lines = shown.map(({ id, reason, similarCount }) => {
    const others = similarCount ? `, and ${similarCount} more in its gap` : "";
    return `  ${typableId(id)}${others}: ${style.paint("dim", shortened(reason.replace(/\s+/g, " "), 200))}`;
  });
  const left = shown.reduce((count, { similarCount = 0 }) => count - 1 - similarCount, total);
  const more = left > 0 ? [`  and ${left} more`] : [];
  return total > 0 ? [`${plural(total, "survivor")} got no test:`, ...lines, ...more] : [];
}

function doubtfulText({ doubtful }: KillResult, style: Style): string | false {
  const tests = [...new Map(doubtful.map((each) => [each.test, each])).values()];
  const shown = tests
    .slice(0, MOST_REMAINING)
    .map(
      ({ id, doubt, test }) => `${style.paint("cyan", typableId(id))}: ${doubt}\n${indented(test)}`,
    );
  const title = `${plural(tests.length, "test")} may pin a bug. Check whether the code is right:`;
  return tests.length > 0 && paragraphs(title, ...shown);
}

/** `counts` stands in for the lengths of lists that have been cut short. */
export function killText(
  result: KillResult,
  style: Style,
  showsCode: boolean,
  counts = { killed: result.killed.length, remaining: result.remaining.length },
): string {
  const { files, written, others, scoreBefore, score } = result;
  const tests = plural(files.flatMap((file) => file.tests).length, "test");
  const [killed, change] = [
    plural(counts.killed, "survivor"),
    `${formatScore(scoreBefore)} to ${formatScore(score)}`,
  ];
  const isInPlace = files.some(({ diff }) => diff !== undefined);
  const outcome = written
    ? `${isInPlace ? "Changed or added" : "Wrote"} ${tests} to kill ${killed}. The score went from ${change}.`
    : `Nothing was written. ${tests} would kill ${killed}, and take the score from ${change}.`;
  const isIdle = files.length + counts.remaining === 0;
  const none = isIdle ? noSurvivors(result) : "No test was written.";
  const listing = files.map((file) => fileText(file, style, showsCode));
  return paragraphs(
    listing.join(showsCode || isInPlace ? "\n\n" : "\n"),
    result.alreadyKilled.length > 0 &&
      `Your own tests now kill ${plural(result.alreadyKilled.length, "former survivor")}.`,
    remainingText(result, style, counts.remaining),
    doubtfulText(result, style),
    result.modelFailure,
    usageText(result.usage, style),
    [files.length > 0 ? outcome : none, result.note ?? []].flat(),
    others > 0 &&
      `${style.step("kill --all", "all: true")} also takes the survivors that were not chosen.`,
  );
}
