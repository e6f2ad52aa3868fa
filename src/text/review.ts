import { isSurvivor } from "../model/mutant.js";
import { typableId } from "../model/mutant-names.js";
import { formatScore, tallyText } from "../model/score.js";
import { plural, shortened } from "../model/wording.js";
import type { ReviewResult } from "../operations/review.js";
import { survivorText } from "./mutants.js";
import { diffText, indented, paragraphs, type Style, table } from "./style.js";
import { triedText } from "./trials.js";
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
        name || "(module level)",
        ...[line, mutants, undetected].map(String),
      ]),
  ]);
  return rows.length > 0 ? [style.paint("dim", heading), ...rows] : [];
}

function testText(heading: string, test: string | undefined): string {
  return test
    ? `\n  ${heading}\n${indented(test.trimEnd().replace(/\n{3,}/g, "\n\n"), "    ")}`
    : "";
}

/** The model's proven test for a mutant, or else what to test. */
function adviceText({ analysis }: ReviewResult, id: string, whatToTest?: string): string {
  const test = analysis?.recommendations.find(({ mutant }) => mutant === id)?.test;
  if (test) return testText("This test, by the model, kills it:", test);
  return whatToTest ? `\n  To test: ${whatToTest}` : "";
}

function bugsText(result: ReviewResult, style: Style): string[] {
  if (!result.bugs) return [];
  const { concern, judged, refused } = result.bugs;
  const missed = judged.filter(({ status }) => isSurvivor(status));
  const heading =
    judged.length > 0
      ? `The tests miss ${missed.length} of ${plural(judged.length, "bug")} that the model planted`
      : "The model proposed no bug that could be tried";
  const texts = [...missed, ...judged.filter((bug) => !missed.includes(bug))].map((bug) => {
    const tried = { ...bug, file: result.file, name: bug.mutant.name };
    return triedText(tried, 0, style) + adviceText(result, bug.id, bug.whatToTest);
  });
  return [
    style.paint("bold", `${heading} for "${shortened(concern, 100)}".`),
    ...texts,
    ...refused.map((problem) => style.paint("dim", `A proposal was not tried. ${problem}`)),
  ];
}

function entries(result: ReviewResult, style: Style): string[] {
  const { gaps, mutants } = result;
  return [
    ...gaps.map(
      (gap) =>
        survivorText(gap, style) +
        adviceText(result, gap.id, gap.whatToTest) +
        testText("This test kills it:", gap.test),
    ),
    ...mutants.map(
      ({ file, line, id, diff }) =>
        `${style.paint("bold", `${file}:${line}`)}  ${style.paint("cyan", typableId(id))}\n${indented(diffText(diff, style))}${adviceText(result, id)}`,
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
    ...bugsText(result, style),
    result.analysis?.summary,
    result.modelFailure &&
      style.paint("yellow", `The model's part is incomplete. ${result.modelFailure}`),
    usageText(result.usage, style),
    total > 0 && `Next: ${next}.`,
  );
}
