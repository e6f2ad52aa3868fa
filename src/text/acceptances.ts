import type { Acceptance } from "../model/acceptance.js";
import { plural, shortened } from "../model/wording.js";
import type { AcceptResult } from "../operations/accept.js";
import { scoreMoveText } from "./score-move.js";
import { diffText, indented, paragraphs, type Style } from "./style.js";

const LONGEST_REASON = 200;

function entryLine({ id, fingerprint, reason }: Acceptance): string {
  return `${id ?? fingerprint}: ${shortened(reason, LONGEST_REASON)}`;
}

export function expiredText(count: number, first: Acceptance[] = []): string[] {
  if (count === 0) return [];
  return [
    `${plural(count, "acceptance has", "acceptances have")} expired, as the code has changed. \`mutsieve accept --prune\` removes expired entries.`,
    ...first.map((entry) => indented(entryLine(entry))),
  ];
}

export function acceptText(result: AcceptResult, style: Style): string {
  const { accepted, removed, file, score, scoreBefore } = result;
  if (accepted.length + removed.length === 0) return `No entry of ${file} has expired.`;
  return paragraphs(
    ...accepted.map(
      (entry) => `Accepted ${entryLine(entry)}\n${indented(diffText(entry.change ?? "", style))}`,
    ),
    removed.map((entry) => `Removed ${entryLine(entry)}`),
    expiredText(result.lapsedCount),
    `${scoreMoveText(scoreBefore, score, style)} Commit ${file}.`,
  );
}
