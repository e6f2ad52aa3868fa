import { posix } from "node:path";
import { placeText } from "../model/unchecked.js";
import { plural, shortened } from "../model/wording.js";
import { visible } from "./escape.js";
import {
  extentOf,
  headline,
  matters,
  type ReportedGap,
  survivorDescription,
  type View,
} from "./view.js";

/** GitHub shows ten annotations of each level for a step, and drops the rest. */
const MOST = { annotations: 10, unchecked: 20 };
/** The runner cuts an annotation's message at this many UTF-16 units. */
const LONGEST_MESSAGE = 4096;

const message = (text: string) => visible(text).replace(/[%\n]/g, encodeURIComponent);
const property = (text: string) => message(text).replace(/[:,]/g, encodeURIComponent);

/** The paragraphs within the runner's limit. The longest are shortened, so that none is lost. */
function fitted(paragraphs: string[]): string {
  const texts = paragraphs.filter(Boolean).map(visible);
  const lengths = texts.map(({ length }) => length).sort((a, b) => a - b);
  let room = LONGEST_MESSAGE - texts.length;
  for (const [index, length] of lengths.entries()) {
    const share = Math.floor(room / (lengths.length - index));
    if (length > share) return texts.map((text) => shortened(text, share)).join("\n");
    room -= length;
  }
  return texts.join("\n");
}

function annotation({ folder }: View, gap: ReportedGap): string {
  const { file, line, endLine } = gap.mutant;
  const place = `file=${property(posix.join(folder, file))},line=${line},endLine=${endLine}`;
  const title = property(plural(gap.others.length + 1, "surviving mutant"));
  const text = fitted([survivorDescription(gap), extentOf(gap)]);
  return `::${matters(gap) ? "warning" : "notice"} ${place},title=${title}::${message(text)}`;
}

/** Workflow commands: a summary, and an annotation for each of the most material gaps. */
export function githubReport(view: View): string {
  const level = view.gate?.passed === false ? "error" : "notice";
  const gaps = view.gaps.filter(({ isKnown }) => !isKnown);
  const sharesLevel = level === "notice" && !gaps.some(matters);
  const shown = gaps.slice(0, MOST.annotations - Number(sharesLevel));
  const { unchecked = [] } = view;
  const unlisted = unchecked.length - MOST.unchecked;
  const unshown = gaps.length - shown.length;
  const summary = [
    `${headline(view)} (${view.scope}).`,
    ...(unshown > 0 ? [`Not annotated: ${plural(unshown, "more gap")}.`] : []),
    ...view.warnings,
    ...unchecked
      .slice(0, MOST.unchecked)
      .map((each) => `Not checked: ${placeText(each)}: ${each.reason}.`),
    ...(unlisted > 0 ? [`Not checked: ${plural(unlisted, "more change")}.`] : []),
  ];
  return [
    `::${level} title=mutsieve::${message(fitted(summary))}`,
    ...shown.map((gap) => annotation(view, gap)),
  ].join("\n");
}
