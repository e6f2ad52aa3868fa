import { groupBy } from "../model/collections.js";
import { countEndings, endingsText } from "../model/endings.js";
import { typableId } from "../model/mutant-names.js";
import { type Counts, countStatuses, formatScore, scoreOf, tallyText } from "../model/score.js";
import { placeText } from "../model/unchecked.js";
import { plural, shortened } from "../model/wording.js";
import { entity, fenced, visible, withCode } from "./escape.js";
import { lineUrl } from "./links.js";
import {
  acceptedIn,
  extentOf,
  GAPS_LEAD,
  gapsHeading,
  headline,
  matters,
  type ReportedGap,
  reasonsOf,
  TEST_CAVEAT,
  testOf,
  type View,
} from "./view.js";

/** Bytes for each part. A comment on GitHub may have 65,536 characters, a job summary more. */
const BYTE_BUDGET = {
  notes: 6000,
  acceptances: 6000,
  unchecked: 6000,
  unfoldedGaps: 18_000,
  foldedGaps: 20_000,
  files: 6000,
};
const LONGEST = { scope: 200, test: 3000 };
const MOST_REASONS = 2;
const UNFOLDED = { gaps: 5, unchecked: 5 };

/** An `@` or `#` stays in a code span, where GitHub does not turn it into a mention or a link. */
function plain(text: string): string {
  return visible(text)
    .split(/(\S*[@#]\S*)/)
    .map((part, index) => (index % 2 ? code(part) : part.replace(/[\n\\`*_[\]<>&|~$]/g, entity)))
    .join("");
}

function code(text: string): string {
  const shown = visible(text);
  return /[\n`|]|^\s|\s$/.test(shown)
    ? `<code>${shown.replace(/[\n!-/:-@[-`{-~]/g, entity)}</code>`
    : `\`${shown}\``;
}

const prose = (sentence: string) => withCode(sentence, plain, code);

/** The first items that fit, and a line about the others. */
function within(room: number, items: string[], noun: string): string[] {
  let used = 0;
  const end = items.findIndex((item) => {
    used += Buffer.byteLength(item) + 2;
    return used > room;
  });
  if (end < 0) return items;
  return [...items.slice(0, end), `\nNot shown: ${plural(items.length - end, `more ${noun}`)}.`];
}

function folded(summary: string, content: string): string {
  return `<details><summary>${summary}</summary>\n\n${content}\n\n</details>`;
}

function placeLink(view: View, place: { file: string; line: number }, text: string): string {
  const url = lineUrl(view, place);
  return url ? `[${code(text)}](<${url}>)` : code(text);
}

function testBlock(gap: ReportedGap): string | undefined {
  const test = testOf(gap);
  if (test === undefined) return undefined;
  return test.length > LONGEST.test
    ? `Its test is too long to show. ${code(`mutsieve kill ${typableId(gap.mutant.id)}`)} writes it.`
    : folded("A test that kills it", `${fenced("python", test)}\n\n${TEST_CAVEAT}`);
}

function gapBlock(view: View, gap: ReportedGap): string {
  const { mutant, rank, diff } = gap;
  const { witness, rules } = reasonsOf(gap);
  const place = placeLink(view, mutant, `${mutant.file}:${mutant.line}`);
  return [
    `**${rank.tier}** ${place} ${code(typableId(mutant.id))}`,
    fenced("diff", diff),
    [...(witness ? [witness] : rules.slice(0, MOST_REASONS)).map(prose), extentOf(gap)]
      .join(" ")
      .trimEnd(),
    testBlock(gap),
  ]
    .filter(Boolean)
    .join("\n\n");
}

/** The first gaps that matter are open, and the rest are behind one fold. */
function gapsPart(view: View): string[] {
  if (view.gaps.length === 0) return [];
  const gaps = view.gaps.filter(({ isKnown }) => !isKnown);
  const first = gaps.slice(0, UNFOLDED.gaps).filter(matters);
  const rest = gaps.slice(first.length);
  const blocks = (some: ReportedGap[], room: number) =>
    within(
      room,
      some.map((gap) => gapBlock(view, gap)),
      "gap",
    ).join("\n\n");
  const tiers = [...groupBy(rest, ({ rank }) => rank.tier)].map(
    ([tier, inTier]) => `${inTier.length} ${tier}`,
  );
  const summary = `${plural(rest.length, first.length > 0 ? "more gap" : "gap")}: ${tiers.join(", ")}`;
  return [
    `### ${gapsHeading(view)}`,
    first.length > 0 ? GAPS_LEAD : "",
    blocks(first, BYTE_BUDGET.unfoldedGaps),
    rest.length > 0 ? folded(summary, blocks(rest, BYTE_BUDGET.foldedGaps)) : "",
  ];
}

function filesPart({ mutants }: View): string[] {
  if (mutants.length === 0) return [];
  const missed = ({ survived, noCoverage }: Counts) => survived + noCoverage;
  const rows = [...groupBy(mutants, ({ file }) => file)]
    .map(([file, inFile]) => ({ file, counts: countStatuses(inFile) }))
    .sort((a, b) => missed(b.counts) - missed(a.counts))
    .map(({ file, counts }) => {
      const { killed, timeout, survived, noCoverage } = counts;
      const cells = [
        code(file),
        killed,
        timeout,
        survived,
        noCoverage,
        formatScore(scoreOf(counts)),
      ];
      return `| ${cells.join(" | ")} |`;
    });
  const table = [
    "| File | Killed | Timeout | Survived | Uncovered | Score |",
    "|---|--:|--:|--:|--:|--:|",
    ...within(BYTE_BUDGET.files, rows, "file"),
  ];
  return [folded("By file", table.join("\n"))];
}

function uncheckedPart(view: View): string[] {
  const { unchecked = [] } = view;
  if (unchecked.length === 0) return [];
  const lines = unchecked.map((each) => {
    // A deleted file has no page at this commit.
    const text = placeText(each);
    const place = each.kind === "deletion" ? code(text) : placeLink(view, each, text);
    return `- ${place}: ${prose(each.reason)}.`;
  });
  const list = within(BYTE_BUDGET.unchecked, lines, "change").join("\n");
  return [
    "### Changed, but not checked",
    lines.length > UNFOLDED.unchecked ? folded(plural(lines.length, "change"), list) : list,
  ];
}

/** With a baseline, lists only the new acceptances, which need review. */
function acceptancesPart(view: View): string[] {
  const added = view.hasBaseline ? view.gate?.newAcceptances : undefined;
  const entries =
    added?.map(({ id, fingerprint, reason }) => ({ id: id ?? fingerprint, reason })) ??
    acceptedIn(view).map(({ mutant, reason }) => ({ id: mutant.id, reason }));
  if (entries.length === 0) return [];
  const lines = entries.map(({ id, reason }) => `- ${code(typableId(id))}: ${prose(reason)}`);
  const list = within(BYTE_BUDGET.acceptances, lines, "acceptance").join("\n");
  return added
    ? [`### ${plural(lines.length, "new acceptance")}`, list]
    : [folded(`${lines.length} accepted`, list)];
}

/** The report for a pull request or a job's summary. A bot can find its comment by the first line. */
export function markdownReport(view: View): string {
  const notes = [
    ...view.warnings.map((warning) => `- **Warning:** ${prose(warning)}`),
    ...(view.gate?.checks ?? []).map(
      ({ passed, message }) => `- ${passed ? "Passed:" : "**Failed:**"} ${plain(message)}`,
    ),
  ];
  return [
    "<!-- mutsieve report -->",
    `## ${headline(view)}`,
    `In ${plain(shortened(view.scope, LONGEST.scope))}: ${tallyText(view.counts)}. ${endingsText(countEndings(view.mutants))}`.trimEnd(),
    within(BYTE_BUDGET.notes, notes, "note").join("\n"),
    ...gapsPart(view),
    ...uncheckedPart(view),
    ...acceptancesPart(view),
    ...filesPart(view),
  ]
    .filter(Boolean)
    .join("\n\n");
}
