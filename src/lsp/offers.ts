// What the editor offers on a source file: code lenses and code actions.
import { type CodeAction, CodeActionKind, type CodeLens, Range } from "vscode-languageserver";
import { formatScore, scoreOf, tallyText } from "../model/score.js";
import { type CommandName, type Subject, USUAL_REASONS } from "./commands.js";
import type { PlacedFunction, PlacedGap, SourceView } from "./documents.js";
import { changeOf, gapsIn } from "./gaps.js";

function command(title: string, name: CommandName, subject: Subject) {
  return { title, command: `mutsieve.${name}`, arguments: [subject] };
}

function scoreText({ counts, isEdited, isStale }: PlacedFunction): string {
  if (counts.pending === counts.total) return "Judge its mutants";
  const score = `${formatScore(scoreOf(counts))}: ${tallyText(counts)}`;
  if (isEdited) return `${score} (edited since)`;
  return isStale ? `${score} (may be out of date)` : score;
}

export function lensesOf({ uri, functions }: SourceView): CodeLens[] {
  const mutated = functions.filter(({ counts }) => counts.total > 0);
  return [
    { range: Range.create(0, 0, 0, 0), command: command("Judge this file", "run", { uri }) },
    ...mutated.map((each) => ({
      range: each.range,
      command: command(scoreText(each), "run", { uri, function: each.name }),
    })),
  ];
}

const idsOf = (gap: PlacedGap) => [gap, ...gap.others].map(({ mutant }) => mutant.fingerprint);

function gapCommands(uri: string, gap: PlacedGap, canAsk: boolean) {
  const [subject, change] = [{ uri, ids: idsOf(gap) }, changeOf(gap)];
  const acceptances = canAsk
    ? [command(`Accept ${change} with a reason`, "accept", subject)]
    : USUAL_REASONS.map((reason) =>
        command(`Accept ${change}: ${reason}`, "accept", { ...subject, reason }),
      );
  // Until a search has been made, any test that runs the line may have a place for it.
  const mayAssert = gap.witness
    ? gap.witness.outcome === "found" && gap.witness.existingTest
    : gap.coveredBy.length > 0;
  return [
    ...(mayAssert ? [command(`Add the assertion that kills ${change}`, "assert", subject)] : []),
    command(`Add a test that kills ${change}`, "kill", subject),
    ...(gap.witness ? [] : [command(`Find a witness for ${change}`, "explain", subject)]),
    ...acceptances,
    command(`Judge ${change} again`, "rerun", subject),
  ];
}

/** `canAsk` is whether the editor can put a question to its user. */
export function actionsIn(
  view: SourceView,
  range: Range,
  { canAsk, isBusy }: { canAsk: boolean; isBusy: boolean },
): CodeAction[] {
  const { uri } = view;
  // The mutants of edited code no longer exist, so only a new run can help there.
  const gaps = gapsIn(view, range).filter(({ isEdited }) => !isEdited);
  const all = { uri, ids: gaps.flatMap(idsOf) };
  const fixes = [
    ...(gaps.length > 1 ? [command(`Add tests for these ${gaps.length} gaps`, "kill", all)] : []),
    ...gaps.flatMap((gap) => gapCommands(uri, gap, canAsk)),
    ...(isBusy ? [command("Stop mutsieve", "cancel", { uri })] : []),
  ];
  // Helix has no code lenses. As source actions, these light no bulb on every line in VS Code.
  const runs = [
    ...view.functions
      .filter(
        (each) => each.range.start.line <= range.start.line && range.end.line <= each.lastLine,
      )
      .map(({ name }) => command(`Judge the mutants of ${name}`, "run", { uri, function: name })),
    command("Judge the mutants of this file", "run", { uri }),
  ];
  return [
    ...fixes.map((each) => ({ title: each.title, kind: CodeActionKind.QuickFix, command: each })),
    ...runs.map((each) => ({ title: each.title, kind: CodeActionKind.Source, command: each })),
  ];
}
