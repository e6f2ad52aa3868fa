import { groupBy } from "../model/collections.js";
import { typableId } from "../model/mutant-names.js";
import { type Counts, countStatuses, formatScore, scoreOf, tallyText } from "../model/score.js";
import { placeText } from "../model/unchecked.js";
import { plural, shortened } from "../model/wording.js";
import { entity, visible, withCode } from "./escape.js";
import {
  acceptedIn,
  headline,
  outcomeOf,
  type ReportedSurvivor,
  survivorsHeading,
  type View,
} from "./view.js";

/** Bytes for each part. A comment on GitHub may have 65,536 characters, a job summary more. */
const BYTE_BUDGET = {
  notes: 8000,
  acceptances: 6000,
  unchecked: 6000,
  survivors: 30_000,
  files: 10_000,
};
const LONGEST_SCOPE = 200;
const SURVIVORS_UNFOLDED = 10;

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

function fenced(language: string, text: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}${language}\n${visible(text)}\n${fence}`;
}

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

function survivorBlock(survivor: ReportedSurvivor): string {
  const { mutant, rank, diff } = survivor;
  const place = code(`${mutant.file}:${mutant.line}`);
  return [
    `**${rank.tier}** ${place} ${code(typableId(mutant.id))}: ${outcomeOf(mutant)}. ${rank.reasons.map(prose).join(" ")}`,
    fenced("diff", diff),
  ].join("\n\n");
}

function survivorsPart(view: View): string[] {
  if (view.survivors.length === 0) return [];
  const newSurvivors = view.survivors.filter(({ isKnown }) => !isKnown);
  const blocks = within(BYTE_BUDGET.survivors, newSurvivors.map(survivorBlock), "survivor");
  const rest = blocks.slice(SURVIVORS_UNFOLDED);
  return [
    `### ${survivorsHeading(view)}`,
    ...blocks.slice(0, SURVIVORS_UNFOLDED),
    ...(rest.length > 0 ? [folded("More survivors", rest.join("\n\n"))] : []),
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

function uncheckedPart({ unchecked = [] }: View): string[] {
  if (unchecked.length === 0) return [];
  const lines = unchecked.map((each) => `- ${code(placeText(each))}: ${prose(each.reason)}.`);
  return [
    "### Changed, but not checked",
    within(BYTE_BUDGET.unchecked, lines, "change").join("\n"),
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

/** For a pull request's comment or a job's summary. A bot can find its comment by the first line. */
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
    `In ${plain(shortened(view.scope, LONGEST_SCOPE))}: ${tallyText(view.counts)}.`,
    within(BYTE_BUDGET.notes, notes, "note").join("\n"),
    ...uncheckedPart(view),
    ...survivorsPart(view),
    ...acceptancesPart(view),
    ...filesPart(view),
  ]
    .filter(Boolean)
    .join("\n\n");
}
