import { placeText, type Unchecked } from "../model/unchecked.js";
import type { Style } from "./style.js";

const SHOWN = 20;

/** `totalUnchecked` counts the entries that a page leaves out too. */
export function uncheckedText(
  {
    unchecked = [],
    totalUnchecked = unchecked.length,
  }: { unchecked?: Unchecked[]; totalUnchecked?: number },
  style: Style,
): string[] {
  if (totalUnchecked === 0) return [];
  const shown = unchecked.slice(0, SHOWN);
  const more = totalUnchecked - shown.length;
  return [
    style.paint("yellow", "Changed, but not checked:"),
    ...shown.map((each) => `  ${placeText(each)}: ${each.reason}.`),
    ...(more > 0 ? [`  And ${more} more, which \`mutsieve results --json\` lists.`] : []),
  ];
}
