import { typableId } from "../model/mutant-names.js";
import { formatScore, tallyText } from "../model/score.js";
import { plural } from "../model/wording.js";
import type { ReviewResult } from "../operations/review.js";
import { survivorText } from "./mutants.js";
import { diffText, indented, paragraphs, type Style, table } from "./style.js";
import { usageText } from "./usage.js";

const FUNCTIONS_SHOWN = 10;
const NOT_MUTATED_SHOWN = 5;

function headline({ file, hasTests, score, counts }: ReviewResult): string {
  if (counts.total === 0) return `mutmut makes no mutants in ${file}, so it has no score.`;
  return hasTests
    ? `Score ${formatScore(score)} for ${file}: ${tallyText(counts)}.`
    : `The project has no tests, so nothing would detect the ${plural(counts.total, "mutant")} of ${file}.`;
}

function functionsText({ functions }: ReviewResult, style: Style): string[] {
  const [heading = "", ...rows] = table([
    ["Where to start", "Line", "Mutants", "Undetected"],
    ...functions
      .slice(0, FUNCTIONS_SHOWN)
      .map(({ name, line, mutants, undetected }) => [
        name,
        ...[line, mutants, undetected].map(String),
      ]),
  ]);
  return rows.length > 0 ? [style.paint("dim", heading), ...rows] : [];
}

function entries({ gaps, mutants, analysis }: ReviewResult, style: Style): string[] {
  const advised = (id: string) =>
    analysis?.recommendations.find(({ mutant }) => mutant === id)?.test;
  const shown = (heading: string, test: string | undefined) =>
    test ? `\n  ${heading}\n${indented(test.trimEnd().replace(/\n{3,}/g, "\n\n"), "    ")}` : "";
  const byModel = (id: string) => shown("This test, by the model, kills it:", advised(id));
  return [
    ...gaps.map(
      (gap) =>
        survivorText(gap, style) +
        (byModel(gap.id) || (gap.whatToTest ? `\n  To test: ${gap.whatToTest}` : "")) +
        shown("This test kills it:", gap.test),
    ),
    ...mutants.map(
      ({ file, line, id, diff }) =>
        `${style.paint("bold", `${file}:${line}`)}  ${style.paint("cyan", typableId(id))}\n${indented(diffText(diff, style))}${byModel(id)}`,
    ),
  ];
}

export function reviewText(result: ReviewResult, style: Style): string {
  const { file, hasTests, counts, totalGaps, notMutated } = result;
  const shown = entries(result, style);
  const total = hasTests ? totalGaps : counts.total;
  const more = style.step(`review ${file} --limit ${total}`, "a higher limit");
  const next = hasTests
    ? `${style.step("kill", "kill_survivors")} writes tests that kill survivors`
    : `write a test for the first function, or let ${style.step(`unit-tests ${file}`, "generate_unit_tests_tool")} write some`;
  return paragraphs(
    style.paint("bold", headline(result)),
    notMutated
      .slice(0, NOT_MUTATED_SHOWN)
      .map(({ reason }) => style.paint("yellow", `Not mutated: ${reason}.`)),
    functionsText(result, style),
    ...shown,
    total > shown.length &&
      `Showing ${shown.length} of ${plural(total, hasTests ? "gap" : "mutant")}. For more: ${more}.`,
    result.analysis?.summary,
    result.modelFailure &&
      style.paint("yellow", `The model's part is incomplete. ${result.modelFailure}`),
    usageText(result.usage, style),
    total > 0 && `Next: ${next}.`,
  );
}
