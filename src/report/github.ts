import { posix } from "node:path";
import { groupBy } from "../model/collections.js";
import { placeText } from "../model/unchecked.js";
import { plural } from "../model/wording.js";
import { visible } from "./escape.js";
import { headline, survivorDescription, type View } from "./view.js";

/** GitHub keeps 50 annotations for a job. */
const MOST = { annotations: 49, onOneLine: 3, unchecked: 20 };

const message = (text: string) => visible(text).replace(/[%\n]/g, encodeURIComponent);
const property = (text: string) => message(text).replace(/[:,]/g, encodeURIComponent);

/** Workflow commands that annotate each line with survivors, the most material first. */
export function githubReport(view: View): string {
  const newSurvivors = view.survivors.filter(({ isKnown }) => !isKnown);
  const lines = [
    ...groupBy(newSurvivors, ({ mutant }) => `${mutant.file}:${mutant.line}`).values(),
  ];
  const annotations = lines.slice(0, MOST.annotations).flatMap((survivors) => {
    const [first] = survivors;
    if (!first) return [];
    const { file, line, endLine } = first.mutant;
    const level = ["material", "uncertain"].includes(first.rank.tier) ? "warning" : "notice";
    const title = plural(survivors.length, "surviving mutant");
    const descriptions = survivors.slice(0, MOST.onOneLine).map(survivorDescription);
    const place = `file=${property(posix.join(view.folder, file))},line=${line},endLine=${endLine}`;
    return [`::${level} ${place},title=${title}::${message(descriptions.join("\n\n"))}`];
  });
  const unshown = lines.length - annotations.length;
  const { unchecked = [] } = view;
  const unlisted = unchecked.length - MOST.unchecked;
  const summary = [
    `${headline(view)} (${view.scope}).`,
    ...view.warnings,
    ...unchecked
      .slice(0, MOST.unchecked)
      .map((each) => `Not checked: ${placeText(each)}: ${each.reason}.`),
    ...(unlisted > 0 ? [`Not checked: ${plural(unlisted, "more change")}.`] : []),
    ...(unshown > 0 ? [`Not annotated: ${plural(unshown, "more line")} with survivors.`] : []),
  ];
  const level = view.gate?.passed === false ? "error" : "notice";
  return [`::${level} title=mutsieve::${message(summary.join("\n"))}`, ...annotations].join("\n");
}
