import type { Status } from "../model/mutant.js";
import { typableId } from "../model/mutant-names.js";
import { formatScore } from "../model/score.js";
import { listed, plural } from "../model/wording.js";
import type { RerunResult } from "../operations/rerun.js";
import type { MutantEntry, Survivor } from "../operations/shared/survivor-list.js";
import type { ShowResult } from "../operations/show.js";
import type { SurvivorsResult } from "../operations/survivors.js";
import { diffText, indented, paragraphs, type Style } from "./style.js";

const STATUS_WORDS: Record<Status, string> = {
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

function mutantText(mutant: MutantEntry, remarks: (string | undefined)[], style: Style): string {
  const heading = `${style.paint("bold", `${mutant.file}:${mutant.line}`)}  ${style.paint("cyan", typableId(mutant.id))}  ${verdictText(mutant)}`;
  const body = [diffText(mutant.diff, style), mutant.note, ...remarks].filter(Boolean).join("\n");
  return `${heading}\n${indented(body)}`;
}

function rankText({ tier, score, reasons }: Pick<Survivor, "tier" | "score" | "reasons">): string {
  return `${tier} (${score}): ${reasons.join(" ")}`;
}

export function survivorText(survivor: Survivor, style: Style): string {
  return mutantText(survivor, [rankText(survivor)], style);
}

export function nextStepText(id: string, style: Style): string {
  return `Next: ${style.step(`show ${typableId(id)}`, "show_mutant")}, or ${style.step("survivors", "prioritize_survivors")} for the ranked list.`;
}

export function survivorsText(
  { survivors, total, offset, changedFiles }: SurvivorsResult,
  style: Style,
): string {
  const end = offset + survivors.length;
  const more =
    end < total ? ` For more: ${style.step(`survivors --offset ${end}`, `offset=${end}`)}.` : "";
  const footer = total === 0 ? "No survivors." : `Showing ${survivors.length} of ${total}.${more}`;
  return paragraphs(
    ...survivors.map((survivor) => survivorText(survivor, style)),
    footer,
    changedFilesText(changedFiles, style),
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
    mutantText(result, [rank && rankText(rank)], style),
    numbered,
    coveredByCount > 0 && [
      `${plural(coveredByCount, "test runs", "tests run")} this line:`,
      ...coveredBy.map((test) => `  ${test}`),
      ...unlisted,
    ],
    changedFilesText(result.changedFiles, style),
    rank &&
      `Next: add a test that fails with this change, then ${style.step(`rerun ${typableId(result.id)}`, "rerun_mutmut_on_survivor")}.`,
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
    style.paint(
      "bold",
      score === scoreBefore
        ? `Score ${formatScore(score)}, unchanged.`
        : `Score ${formatScore(scoreBefore)} -> ${formatScore(score)}.`,
    ),
  );
}
