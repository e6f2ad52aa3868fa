import type { EarlySurvivor } from "../model/context.js";
import { endingsText } from "../model/endings.js";
import { typableId } from "../model/mutant-names.js";
import { type Counts, formatScore, tallyText } from "../model/score.js";
import { plural } from "../model/wording.js";
import type { ResultsResult } from "../operations/results.js";
import type { RunResult } from "../operations/run.js";
import type { PartialRun } from "../results/partial.js";
import type { Summary } from "../results/summary.js";
import { gateText } from "./gate.js";
import { changedFilesText, nextStepText, survivorText } from "./mutants.js";
import { profileText } from "./profile.js";
import { diffText, indented, paragraphs, type Style, table } from "./style.js";
import { leftOutText } from "./trials.js";
import { uncheckedText } from "./unchecked.js";

const NOT_MUTATED_SHOWN = 5;

function row(name: string, { score, counts }: { score: number | null; counts: Counts }): string[] {
  return [
    name,
    ...[counts.killed, counts.timeout, counts.survived, counts.noCoverage].map(String),
    formatScore(score),
  ];
}

function filesTable({ files }: Summary, style: Style): string[] {
  const [heading = "", ...rows] = table([
    ["File", "Killed", "Timeout", "Survived", "Uncovered", "Score"],
    ...files.map((file) => row(file.file, file)),
  ]);
  return files.length > 0 ? [style.paint("dim", heading), ...rows] : [];
}

function scoreLine(summary: Summary, style: Style): string {
  const { score, counts, scope } = summary;
  return `${style.paint("bold", `Score ${formatScore(score)}`)} for ${scope}: ${tallyText(counts)}. ${endingsText(summary)}`.trimEnd();
}

function partialText({ reason, message }: PartialRun, style: Style): string {
  const run = style.step("run", "run_mutmut");
  return reason === "time"
    ? `${message} The time ran out, and the next ${run} goes on from here.`
    : `${message} A later ${run} keeps these verdicts.`;
}

export function caveats(summary: Summary, style: Style): string[] {
  const { unconfirmed, stale, guarded, notMutated } = summary;
  const update = style.step("run", "run_mutmut");
  const places = notMutated
    .slice(0, NOT_MUTATED_SHOWN)
    .map(({ file, line, reason }) => `Not mutated: ${file}${line ? `:${line}` : ""}: ${reason}.`);
  return [
    summary.partial && partialText(summary.partial, style),
    unconfirmed > 0 &&
      `${plural(unconfirmed, "verdict is", "verdicts are")} mutmut's own, and unconfirmed. ${style.step("rerun", "rerun_mutmut_on_survivor")} checks the survivors with the project's test command.`,
    stale > 0 && `${plural(stale, "verdict")} may be out of date. ${update} judges only those.`,
    changedFilesText(summary.changedFiles, style),
    guarded > 0 &&
      `The write guard refused a change outside the working copy in ${plural(guarded, "verdict")}.`,
    ...leftOutText(summary),
    ...places,
    notMutated.length > places.length &&
      `The JSON result lists ${notMutated.length - places.length} more that could not be mutated.`,
  ].flatMap((line) => (line ? [style.paint("yellow", line)] : []));
}

/** The unchecked lines and the warnings. Leave it out beside `gateText`, which prints both. */
function limitsOfScore(summary: Summary, style: Style): string {
  const warnings = (summary.warnings ?? []).map((warning) => style.paint("yellow", warning));
  return paragraphs(uncheckedText(summary, style), warnings);
}

export function summaryText(summary: Summary, style: Style): string {
  return paragraphs(
    filesTable(summary, style),
    scoreLine(summary, style),
    caveats(summary, style),
    limitsOfScore(summary, style),
  );
}

export function historyText(history: NonNullable<ResultsResult["history"]>, style: Style): string {
  if (history.length === 0) return "No run has finished yet.";
  const lastScores = new Map<string, number | null>();
  const rows = history.map(({ finishedAt, scope, score, counts }) => {
    const before = lastScores.get(scope) ?? null;
    lastScores.set(scope, score);
    const step = score === null || before === null ? 0 : score - before;
    const change = step === 0 ? "" : `${step > 0 ? "+" : ""}${step.toFixed(1)}`;
    const missed = counts.survived + counts.noCoverage;
    const when = finishedAt.slice(0, "YYYY-MM-DD hh:mm".length).replace("T", " ");
    return [when, formatScore(score), change, String(counts.total), String(missed)];
  });
  const [heading = "", ...lines] = table([
    ["Finished (UTC)", "Score", "Change", "Mutants", "Survivors"],
    ...rows,
  ]);
  return [
    style.paint("dim", `${heading}  Scope`),
    ...lines.map((line, index) => `${line}  ${history[index]?.scope}`),
  ].join("\n");
}

function furtherOperatorsText({ operators, runner }: Summary, style: Style): string | false {
  const step = style.step("run --operators all", 'run_mutmut with options "--operators all"');
  const added = "deleted statements, forced conditions, constants, decorators and patterns";
  return (
    operators === "mutmut" &&
    runner !== "mutmut" &&
    style.paint("dim", `${step} adds mutants that look like real bugs: ${added}.`)
  );
}

export function earlySurvivorText(survivor: EarlySurvivor, style: Style): string {
  const { id, file, line, diff, isConfirmed } = survivor;
  const verdict = isConfirmed ? "survived" : "survives so far";
  return `${file}:${line}  ${style.paint("cyan", typableId(id))}  ${verdict}\n${indented(diffText(diff, style))}`;
}

export function runText(result: RunResult, style: Style): string {
  const { counts, judged, seconds, gate } = result;
  if (counts.total === 0) {
    const verdict = gate ? gateText(gate, style) : `Nothing to mutate in ${result.scope}.`;
    return paragraphs(
      caveats(result, style),
      !gate && limitsOfScore(result, style),
      verdict,
      furtherOperatorsText(result, style),
    );
  }
  const survivors = gate && !result.partial ? [] : result.survivors;
  const held = (result.partial?.covered ?? counts.total) - judged;
  const reused = held > 0 ? `; ${plural(held, "verdict")} still held` : "";
  return paragraphs(
    filesTable(result, style),
    ...survivors.map((survivor) => survivorText(survivor, style)),
    [
      scoreLine(result, style),
      style.paint("dim", `Judged ${plural(judged, "mutant")} in ${seconds.toFixed(1)} s${reused}.`),
      ...caveats(result, style),
    ],
    gate ? gateText(gate, style) : limitsOfScore(result, style),
    survivors[0] && nextStepText(survivors[0].id, style),
    furtherOperatorsText(result, style),
    result.profile && profileText(result.profile),
  );
}
