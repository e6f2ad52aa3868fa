import { ENDING_WORDS } from "../model/endings.js";
import type { Method } from "../model/evidence.js";
import type { Status } from "../model/mutant.js";
import { shortId, typableId } from "../model/mutant-names.js";
import { testSource } from "../model/witness.js";
import { listed, plural } from "../model/wording.js";
import type { RerunResult } from "../operations/rerun.js";
import type { ShowResult } from "../operations/show.js";
import type { SurvivorsResult } from "../operations/survivors.js";
import type { MutantEntry, Survivor } from "../results/survivor-list.js";
import { expiredText } from "./acceptances.js";
import { scoreMoveText } from "./score-move.js";
import { diffText, indented, paragraphs, type Style } from "./style.js";

type GapFacts = Pick<Survivor, "uncoveredLines" | "similar" | "similarCount" | "gap">;

export const STATUS_WORDS: Record<Status, string> = {
  killed: "killed",
  timeout: "timed out",
  survived: "survived",
  noCoverage: "not covered",
  accepted: "accepted",
  skipped: "skipped",
  pending: "not judged yet",
};

export function changedFilesText(changedFiles: string[], style: Style): string {
  return changedFiles.length > 0
    ? `Changed since the last run: ${listed(changedFiles)}. ${style.step("run", "run_mutmut")} brings the verdicts up to date.`
    : "";
}

function verdictText({ status, killedBy, unconfirmed, stale }: MutantEntry): string {
  const by = killedBy && `${status === "timeout" ? "in" : "by"} ${killedBy}`;
  return [
    STATUS_WORDS[status],
    by,
    unconfirmed && "(mutmut's verdict, unconfirmed)",
    stale && "(may be out of date)",
  ]
    .filter(Boolean)
    .join(" ");
}

const METHOD_WORDS: Record<Method, string> = {
  "whole suite": "Judged by the suite in its own order",
  "selected tests": "Judged by the tests that can notice it",
  "no test": "No test runs it",
};

function evidenceText({ method, ending, reused }: MutantEntry): string | undefined {
  const parts = [
    method && METHOD_WORDS[method],
    ending && `ended by ${ENDING_WORDS[ending]}`,
    reused && "reused from an earlier run",
  ];
  return method && `${parts.filter(Boolean).join("; ")}.`;
}

function mutantText(mutant: MutantEntry, remarks: (string | undefined)[], style: Style): string {
  const heading = `${style.paint("bold", `${mutant.file}:${mutant.line}`)}  ${style.paint("cyan", typableId(mutant.id))}  ${verdictText(mutant)}`;
  const body = [
    diffText(mutant.diff, style),
    mutant.note,
    mutant.acceptedBecause && `Accepted because: ${mutant.acceptedBecause}`,
    ...remarks,
  ]
    .filter(Boolean)
    .join("\n");
  return `${heading}\n${indented(body)}`;
}

function rankText({ tier, score, reasons }: Pick<Survivor, "tier" | "score" | "reasons">): string {
  return `${tier} (${score}): ${reasons.join(" ")}`;
}

function gapText(survivor: GapFacts): string | undefined {
  const { uncoveredLines, similar = [], similarCount = 0, gap } = survivor;
  if (gap) return `In the same gap as ${shortId(gap)}.`;
  if (uncoveredLines) {
    const [first, last] = uncoveredLines;
    const lines = first === last ? `line ${first}` : `lines ${first}-${last}`;
    return `No test runs ${lines}. This gap has ${plural(similarCount + 1, "mutant")}.`;
  }
  const ids = similar.map(shortId).join(", ");
  const more = similarCount > similar.length ? ", …" : "";
  return similarCount > 0
    ? `The same test would probably kill ${similarCount} more: ${ids}${more}`
    : undefined;
}

export function survivorText(survivor: Survivor, style: Style): string {
  return mutantText(survivor, [rankText(survivor), gapText(survivor)], style);
}

export function nextStepText(id: string, style: Style): string {
  return `Next: ${style.step(`show ${typableId(id)}`, "show_mutant")}, or ${style.step("survivors", "prioritize_survivors")} for the ranked list.`;
}

function searchProblemText(problem: string | undefined): string | undefined {
  return problem && `The search for witnesses is incomplete. ${problem}`;
}

function pageText(result: SurvivorsResult, style: Style): string {
  const { survivors, total, offset, listing, survivorCount, acceptedCount } = result;
  const end = offset + survivors.length;
  const flag = listing === "gaps" ? "" : ` --${listing}`;
  const counted = {
    gaps: `${plural(total, "gap")} (${plural(survivorCount, "survivor")})`,
    all: plural(total, "survivor"),
    accepted: plural(total, "accepted survivor"),
  }[listing];
  return [
    total > 0
      ? `Showing ${survivors.length} of ${counted}.`
      : `No ${listing === "accepted" ? "accepted " : ""}survivors.`,
    end < total && `For more: ${style.step(`survivors${flag} --offset ${end}`, `offset=${end}`)}.`,
    listing !== "accepted" &&
      acceptedCount > 0 &&
      `${acceptedCount} accepted: ${style.step("survivors --accepted", "show_survivors with accepted=true")}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

export function survivorsText(result: SurvivorsResult, style: Style): string {
  return paragraphs(
    ...result.survivors.map((survivor) => survivorText(survivor, style)),
    pageText(result, style),
    searchProblemText(result.searchProblem),
    expiredText(result.lapsedCount, result.lapsed),
    changedFilesText(result.changedFiles, style),
  );
}

function witnessText({ witness, rank, id }: ShowResult, style: Style): string {
  if (!witness) {
    const search = style.step(`explain ${typableId(id)}`, "show_mutant with more search_seconds");
    return rank ? `No witness is known yet. To search for one: ${search}.` : "";
  }
  const description = rank?.reasons.includes(witness.description) ? "" : witness.description;
  if (witness.outcome !== "found") return description;
  const { example, existingTest, doubt } = witness;
  return paragraphs(
    description,
    doubt && `The original may be wrong here. ${doubt}`,
    existingTest &&
      `${existingTest.id} already makes this call. It should check: ${existingTest.shouldAssert}\n${style.step(`kill --in-place ${typableId(id)}`, "kill_survivors with in_place")} adds that.`,
    `This test passes now, and fails with the mutant. Check that it pins what is intended:\n${indented(testSource(example))}`,
  );
}

function nearestTestText({ nearestTest: test }: ShowResult, style: Style): string {
  if (!test) return "";
  const quoted = ({ file, line }: { file: string; line: number }, source: string) =>
    indented(`${style.paint("dim", `# ${file}:${line}`)}\n${source}`);
  const lead = test.runsMutant ? "The nearest test that runs it" : "The test that comes nearest";
  return paragraphs(
    `${lead}:\n${quoted(test, paragraphs(test.imports, test.source))}`,
    ...test.fixtures.map((fixture) => quoted(fixture, fixture.source)),
  );
}

export function showText(result: ShowResult, style: Style): string {
  const { source, sourceLine, line, coveredBy, coveredByCount, rank } = result;
  const numbered = source
    .split("\n")
    .map((text, index) =>
      `${sourceLine + index === line ? ">" : " "}${style.paint("dim", String(sourceLine + index).padStart(5))}  ${text}`.trimEnd(),
    );
  const unlisted =
    coveredByCount > coveredBy.length ? [`  and ${coveredByCount - coveredBy.length} more`] : [];
  return paragraphs(
    mutantText(result, [evidenceText(result), rank && rankText(rank), gapText(result)], style),
    numbered,
    searchProblemText(result.searchProblem) ?? witnessText(result, style),
    coveredByCount > 0 && [
      `${plural(coveredByCount, "test runs", "tests run")} this line:`,
      ...coveredBy.map((test) => `  ${test}`),
      ...unlisted,
    ],
    result.log.length > 0 && ["What ran:", ...result.log.map((run) => `  ${run}`)],
    nearestTestText(result, style),
    changedFilesText(result.changedFiles, style),
    result.testFile &&
      `Next: add a test that fails with this change to ${result.testFile}, then ${style.step(`rerun ${typableId(result.id)}`, "rerun_mutmut_on_survivor")}.`,
  );
}

const UNCHANGED_SHOWN = 10;

export function rerunText(
  { mutants, gone, scoreBefore, score }: RerunResult,
  style: Style,
): string {
  const changed = mutants.filter(({ status, previousStatus }) => status !== previousStatus);
  const shown = mutants.slice(0, changed.length + UNCHANGED_SHOWN);
  const lines = shown.map((mutant) => {
    const was =
      mutant.status === mutant.previousStatus
        ? "as before"
        : `was: ${STATUS_WORDS[mutant.previousStatus]}`;
    return [
      `${style.paint("cyan", typableId(mutant.id))}  ${verdictText(mutant)} (${was})`,
      mutant.note,
    ]
      .filter(Boolean)
      .join(" ");
  });
  if (mutants.length > shown.length)
    lines.push(`${mutants.length - shown.length} more are as before.`);
  return paragraphs(
    mutants.length + gone.length === 0 ? "There are no survivors to rerun." : lines,
    gone.length > 0 &&
      `No longer there, as their code was edited: ${listed(gone.map(typableId))}. ${style.step("run", "run_mutmut")} judges the new code.`,
    scoreMoveText(scoreBefore, score, style),
  );
}
