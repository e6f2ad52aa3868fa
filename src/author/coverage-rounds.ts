import { SourceText } from "../model/source-text.js";
import { shortened } from "../model/wording.js";
import { between, type Executed, missedBy, sizeOf, without } from "../new-tests/coverage.js";
import type { AnalyzedFunction } from "../project/analysis.js";
import { fenced, prompt } from "../provider/prompt.js";
import type { Draft } from "./drafts.js";
import type { Subject } from "./subject.js";
import type { TestLoop } from "./test-loop.js";
import { rulesFor } from "./test-prompts.js";

export interface CoverageGap extends Executed {
  owner: AnalyzedFunction;
}

/** What is missed, function by function. */
export function gapsIn({ functions }: Subject, missed: Executed): CoverageGap[] {
  return functions
    .map((owner) => ({ owner, ...between(missed, owner.firstLine, owner.endLine) }))
    .filter((gap) => sizeOf(gap) > 0);
}

function described({ owner, lines, branches }: CoverageGap, source: SourceText): string {
  const code = (line: number) => shortened(source.lines(line).trim(), 120);
  const missed = [
    ...lines.map((line) => `line ${line} never runs: ${code(line)}`),
    ...branches
      .filter(([from, to]) => !lines.includes(from) && !lines.includes(to))
      .map(([from, to]) => {
        const target = to > 0 ? `goes straight to line ${to}` : "leaves the function";
        return `line ${from} never ${target}: ${code(from)}`;
      }),
  ];
  return `${owner.qualifiedName}:\n${fenced(missed.join("\n"), "")}`;
}

/** Asks for what is missed, keeps the tests that reach some of it, and repeats while any do. */
export async function raiseCoverage(
  loop: TestLoop,
  mostRounds: number,
): Promise<{ kept: Draft[]; rounds: number }> {
  const { subject, initial } = loop;
  const source = new SourceText(subject.source.text);
  const request = (gaps: CoverageGap[]) =>
    prompt("coverage-tests", {
      gaps: gaps.map((gap) => described(gap, source)).join("\n\n"),
      rules: rulesFor(
        subject,
        gaps.map(({ owner }) => owner.line),
      ),
    });
  let missed = without(missedBy(initial.measurement), initial.atImport);
  const kept: Draft[] = [];
  let rounds = 0;
  for (let hasRisen = true; hasRisen && rounds < mostRounds && !loop.client.isStopped; rounds++) {
    const gaps = gapsIn(subject, missed);
    if (gaps.length === 0) break;
    hasRisen = false;
    for (const { candidate: draft, executed } of await loop.requestTests(gaps, request)) {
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
