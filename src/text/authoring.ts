import type { WrittenTests } from "../author/test-writing.js";
import { formatScore } from "../model/score.js";
import { listed, plural, quotedTail, shortened } from "../model/wording.js";
import type { CoverageFigures } from "../new-tests/coverage.js";
import type { CoverageTestsResult } from "../operations/coverage-tests.js";
import type { UnitTestsResult } from "../operations/unit-tests.js";
import type { WriteFunctionResult } from "../operations/write-function.js";
import { indented, paragraphs, type Style } from "./style.js";
import { usageText } from "./usage.js";

const MOST = { rejected: 10, missed: 15, outputLines: 12 };

function figuresText({ percent, lines, branches }: CoverageFigures): string {
  return `${formatScore(percent)} (${lines.covered} of ${plural(lines.total, "line")}, ${branches.covered} of ${plural(branches.total, "branch", "branches")})`;
}

function coverageText({ file, testFile, coverage: { before, after } }: WrittenTests): string {
  const from = testFile ? `${formatScore(before.percent)} -> ` : "";
  return `Coverage of ${file}: ${from}${figuresText(after)}.`;
}

function withRest(heading: string, lines: string[], most: number): string[] {
  const rest = lines.length > most ? [`and ${lines.length - most} more`] : [];
  return lines.length > 0
    ? [heading, ...[...lines.slice(0, most), ...rest].map((line) => indented(line))]
    : [];
}

function missedText({ missed }: WrittenTests): string[] {
  const lines = missed.map(({ function: name, lines, branches }) => {
    const arrows = branches
      .filter(([from, to]) => !lines.includes(from) && !lines.includes(to))
      .map(([from, to]) => `${from}->${to > 0 ? to : "exit"}`);
    return `${name}: ${listed([...lines.map(String), ...arrows], 12)}`;
  });
  return withRest("Still missed (lines, and branches from->to):", lines, MOST.missed);
}

/** A failure starts with a traceback. What happened is marked E by pytest, and is last under unittest. */
function gist(reason: string): string {
  const [first = ""] = reason.split("\n");
  const error = (/^E +(.+)/m.exec(reason) ?? /^(\w.*)(?<=^ {2}.*\n.*)/m.exec(reason))?.[1];
  return shortened(first.startsWith("It ") || !error ? first : error, 200);
}

function bugText(bug: WrittenTests["possibleBugs"][number], style: Style): string[] {
  const { name, target, explanation, source, output } = bug;
  return [
    style.paint(
      "red",
      `Possible bug${target && ` in ${target}`}: ${name} fails, so it was not kept.`,
    ),
    ...(explanation ? [`  The model's opinion: ${explanation}`] : []),
    indented(source.trim().replace(/\n{3,}/g, "\n\n"), "    "),
    quotedTail(output, MOST.outputLines),
  ];
}

function writtenText(
  result: WrittenTests,
  nothing: string,
  scores: string[],
  style: Style,
): string {
  const { testFile, kept, possibleBugs, rejected, failingTests, modelFailure } = result;
  const repaired = kept.filter(({ repairs }) => repairs > 0).map(({ name }) => name);
  const outcome = testFile
    ? `Wrote ${plural(kept.length, "passing test")} to ${testFile}.`
    : nothing;
  const refusals = rejected.map(({ name, reason }) => `${name}: ${gist(reason)}`);
  return paragraphs(
    ...possibleBugs.map((bug) => bugText(bug, style)),
    withRest("Not kept:", refusals, MOST.rejected),
    missedText(result),
    [style.paint("bold", outcome), coverageText(result), ...scores],
    repaired.length > 0 &&
      `Repaired before they passed, so check what they expect: ${listed(repaired)}.`,
    failingTests.length > 0 && style.paint("yellow", `Already failing: ${listed(failingTests)}.`),
    modelFailure && style.paint("yellow", `Part of the work was left undone. ${modelFailure}`),
    usageText(result.usage, style),
  );
}

export function unitTestsText(result: UnitTestsResult, style: Style): string {
  const { mutation, file } = result;
  const undetected = mutation ? mutation.counts.survived + mutation.counts.noCoverage : 0;
  const next =
    undetected > 0
      ? ` ${style.step(`review ${file}`, "mutation_testing_tool")} ranks the ${plural(undetected, "undetected mutant")}.`
      : "";
  const scores = mutation ? [`Mutation score: ${formatScore(mutation.score)}.${next}`] : [];
  return writtenText(result, "No proposed test held up, so nothing was written.", scores, style);
}

export function coverageTestsText(result: CoverageTestsResult, style: Style): string {
  const nothing =
    result.rounds === 0
      ? "The tests already cover these functions, so nothing was asked for or written."
      : "No proposed test passed and added coverage, so nothing was written.";
  return writtenText(result, nothing, [], style);
}

export function functionText(
  result: WriteFunctionResult,
  style: Style,
  total = result.cases.length,
): string {
  const { status, specification, code, cases, repairs, output, modelFailure } = result;
  const { name, parameters, returnType } = specification;
  const signature = `${name}(${parameters.map((each) => `${each.name}: ${each.type}`).join(", ")}) -> ${returnType}`;
  const lines = cases.map(({ passed, inputs, expected, raises, actual, error }) =>
    passed
      ? `${style.paint("green", "pass")}  ${name}(${inputs}) ${raises ? "raises" : "=="} ${expected}`
      : `${style.paint("red", "FAIL")}  ${name}(${inputs}) must ${raises ? "raise" : "give"} ${expected}, but ${error ?? `gave ${actual}`}`,
  );
  const after = repairs > 0 ? `, after ${plural(repairs, "repair")}` : "";
  const verdicts = {
    passed: `Passed ${total === 1 ? "the case" : `all ${total} cases`}${after}.`,
    failed: `Failed${after}. This is the code that came closest. Check the failing cases against the requirement.`,
    untested: "Untested: there were no cases, so only its syntax and signature were checked.",
  };
  return paragraphs(
    style.paint("dim", `# ${signature}`),
    code.trimEnd(),
    lines,
    style.paint("bold", verdicts[status]),
    output && `Wrote ${output}.`,
    modelFailure && style.paint("yellow", modelFailure),
    usageText(result.usage, style),
  );
}
