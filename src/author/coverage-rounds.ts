import { SourceText } from "../model/source-text.js";
import { shortened } from "../model/wording.js";
import { between, type Executed, missedBy, sizeOf, without } from "../new-tests/coverage.js";
import type { AnalyzedFunction } from "../project/analysis.js";
import type { Draft } from "./drafts.js";
import type { TestedFile } from "./subject.js";
import type { TestLoop } from "./test-loop.js";
import type { Wanted } from "./test-prompts.js";

export interface CoverageGap extends Executed {
  owner: AnalyzedFunction;
}

/** What is missed, function by function. */
export function gapsIn({ functions }: TestedFile, missed: Executed): CoverageGap[] {
  return functions
    .map((owner) => ({ owner, ...between(missed, owner.firstLine, owner.endLine) }))
    .filter((gap) => sizeOf(gap) > 0);
}

/** Marks what is missed: the first line of each stretch, and each branch between lines that run. */
function marked({ owner, lines, branches }: CoverageGap, source: SourceText): Wanted {
  const notes = new Map<number, string>();
  for (const line of lines) if (!lines.includes(line - 1)) notes.set(line, "MISSED");
  for (const [from, to] of branches) {
    if (lines.includes(from) || lines.includes(to)) continue;
    const target =
      to > 0 ? `to \`${shortened(source.lines(to).trim(), 60)}\`` : "out of the function";
    notes.set(from, `MISSED: going from here straight ${target}`);
  }
  // A function that never runs is one stretch, and needs a test for each of its branches.
  return { owner, notes, mostTests: Math.max(notes.size, branches.length) };
}

/** Asks for what is missed, keeps the tests that reach some of it, and repeats while any do. */
export async function raiseCoverage(
  loop: TestLoop,
  mostRounds: number,
): Promise<{ kept: Draft[]; rounds: number }> {
  const { subject, initial } = loop;
  const source = new SourceText(subject.source.text);
  let missed = without(missedBy(initial.measurement), initial.atImport);
  const kept: Draft[] = [];
  let rounds = 0;
  for (let hasRisen = true; hasRisen && rounds < mostRounds && !loop.client.isStopped; rounds++) {
    const gaps = gapsIn(subject, missed);
    if (gaps.length === 0) break;
    hasRisen = false;
    const wanted = gaps.map((gap) => marked(gap, source));
    for (const { candidate: draft, executed } of await loop.requestTests(
      "coverage-tests",
      wanted,
    )) {
      const left = without(missed, executed);
      if (sizeOf(left) === sizeOf(missed)) {
        loop.rejected.push({ candidate: draft, reason: "It passes, but adds no coverage." });
        continue;
      }
      kept.push(draft);
      [missed, hasRisen] = [left, true];
    }
  }
  return { kept, rounds };
}
