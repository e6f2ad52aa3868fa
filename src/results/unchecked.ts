import { compareText, groupBy } from "../model/collections.js";
import type { JudgedMutant } from "../model/mutant.js";
import type { Scope } from "../model/run.js";
import { type CodeChange, UNCHECKED_REASONS, type Unchecked } from "../model/unchecked.js";

/** Lines this close together, with the same reason, are listed as one range. */
const NEAR = 1;

function unchecked(
  { checkedBy, reason, ...place }: CodeChange,
  mutants: readonly JudgedMutant[],
  hasTargets: boolean,
): Unchecked[] {
  const usual = { ...place, reason: reason ?? UNCHECKED_REASONS[place.kind] };
  if (!checkedBy) return [usual];
  const [first, last] = checkedBy;
  const onLines = mutants.filter(({ line, endLine }) => line <= last && first <= endLine);
  if (onLines.some(({ status }) => status !== "skipped" && status !== "pending")) return [];
  const [mutant] = onLines;
  if (mutant) {
    const kind = mutant.status === "skipped" ? "skipped" : "notJudged";
    const note = mutant.verdict?.note?.replace(/\.$/, "");
    return [{ ...place, kind, reason: UNCHECKED_REASONS[kind] + (note ? ` (${note})` : "") }];
  }
  const isInFunction = place.kind === "noMutant";
  return [
    hasTargets && isInFunction
      ? { ...usual, reason: "no mutant of the run's targets is on it" }
      : usual,
  ];
}

function joined(entries: Unchecked[]): Unchecked[] {
  const ranges: Unchecked[] = [];
  for (const entry of entries.sort((a, b) => compareText(a.file, b.file) || a.line - b.line)) {
    const last = ranges.at(-1);
    if (
      last?.file === entry.file &&
      last.reason === entry.reason &&
      entry.line <= last.endLine + NEAR
    )
      last.endLine = Math.max(last.endLine, entry.endLine);
    else ranges.push(entry);
  }
  return ranges;
}

/**
 * The changes of a `--since` run that none of its judged mutants checks. One shard cannot tell, and
 * neither can a run that recorded no changes.
 */
export function uncheckedLines(
  { since, shard, targets }: Scope,
  mutants: readonly JudgedMutant[],
): Unchecked[] | undefined {
  if (!since?.changes || shard) return undefined;
  const byFile = groupBy(
    mutants.filter(({ inScope }) => inScope),
    ({ file }) => file,
  );
  return joined(
    since.changes.flatMap((change) =>
      unchecked(change, byFile.get(change.file) ?? [], targets.length > 0),
    ),
  );
}
