// A gap in the editor's terms: a diagnostic, and the text of its hover.
import { type Diagnostic, DiagnosticSeverity, type Hover, type Range } from "vscode-languageserver";
import { typableId } from "../model/mutant-names.js";
import type { Tier } from "../model/rank.js";
import { listed, plural, shortened } from "../model/wording.js";
import { fenced, visible, withCode } from "../report/escape.js";
import { extentOf, reasonsOf } from "../report/view.js";
import { paragraphs } from "../text/style.js";
import type { PlacedGap, SourceView } from "./documents.js";

const MOST = { tests: 10, others: 3, changeCharacters: 60 };

const SEVERITY: Record<Tier, DiagnosticSeverity> = {
  material: DiagnosticSeverity.Warning,
  uncertain: DiagnosticSeverity.Information,
  cosmetic: DiagnosticSeverity.Hint,
  "likely equivalent": DiagnosticSeverity.Hint,
};

const oneLine = (text: string) => visible(text).replaceAll("\n", " ");
/** Terminal editors show entities and tags as they are, so only backslashes escape here. */
const plain = (text: string) => oneLine(text).replace(/[\\`*[\]<>&|~$#]|\b_|_\b/g, "\\$&");
const code = (text: string) => (text.includes("`") ? plain(text) : `\`${oneLine(text)}\``);
const prose = (sentence: string) => withCode(sentence, plain, code);

/** The mutated code on one line, to tell a gap from its neighbours. */
export function changeOf({ diff }: PlacedGap): string {
  const added = diff.split("\n").filter((line) => line.startsWith("+"));
  const text = added.map((line) => line.slice(1).trim()).join(" ");
  return text ? `\`${shortened(visible(text), MOST.changeCharacters)}\`` : "removing this code";
}

function doubtAbout({ isEdited, mutant }: PlacedGap): string | undefined {
  if (isEdited) return "Edited since it was judged.";
  return mutant.verdict?.stale ? "A later change may have altered the verdict." : undefined;
}

export function diagnosticOf(gap: PlacedGap): Diagnostic {
  const { mutant, rank, range, isEdited } = gap;
  const finding = mutant.status === "noCoverage" ? "" : `No test notices ${changeOf(gap)}.`;
  return {
    range,
    severity: isEdited ? DiagnosticSeverity.Hint : SEVERITY[rank.tier],
    source: "mutsieve",
    code: rank.tier,
    message: [doubtAbout(gap), finding, extentOf(gap)].filter(Boolean).join(" "),
  };
}

export function gapsIn({ gaps }: SourceView, { start, end }: Range): PlacedGap[] {
  return gaps.filter(({ range }) => start.line <= range.start.line && range.start.line <= end.line);
}

function gapMarkdown(gap: PlacedGap): string {
  const { mutant, rank, diff, others, coveredBy } = gap;
  const { witness, rules } = reasonsOf(gap);
  const found = gap.witness?.outcome === "found" ? gap.witness : undefined;
  const tests = coveredBy.slice(0, MOST.tests).map((id) => `- ${code(id)}`);
  return paragraphs(
    `**${rank.tier}** ${code(typableId(mutant.id))}`,
    doubtAbout(gap),
    fenced("diff", diff),
    witness && prose(witness),
    found?.doubt && `The original may be wrong here. ${prose(found.doubt)}`,
    found?.existingTest &&
      `${code(found.existingTest.id)} already makes this call. It should check:\n${fenced("python", found.existingTest.shouldAssert)}`,
    [...rules.map(prose), extentOf(gap)].join(" ").trim(),
    ...others.slice(0, MOST.others).map((other) => fenced("diff", other.diff)),
    tests.length > 0 && [`Covered by ${plural(coveredBy.length, "test")}:`, ...tests],
  );
}

export function hoverAt(view: SourceView, position: Range["start"]): Hover | undefined {
  const gaps = gapsIn(view, { start: position, end: position });
  if (gaps.length === 0) return undefined;
  const changed = view.changedFiles.map(code);
  const value = paragraphs(
    gaps.map(gapMarkdown).join("\n\n---\n\n"),
    changed.length > 0 && `Changed since the last run: ${listed(changed)}.`,
  );
  return { contents: { kind: "markdown", value } };
}
