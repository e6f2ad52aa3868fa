import type { Coverage } from "../judge/reach.js";
import { groupBy } from "../model/collections.js";
import type { JudgedMutant } from "../model/mutant.js";
import type { Rank } from "../model/rank.js";
import type { Witness } from "../model/witness.js";
import type { Sources } from "../store/sources.js";

export interface Ranked {
  mutant: JudgedMutant;
  rank: Rank;
}

type Span = [first: number, last: number];

/** Survivors that one test would probably kill, represented by the most material of them. */
export interface Gap extends Ranked {
  others: JudgedMutant[];
  /** The first and last lines of its block of statements, if no test runs that block. */
  uncoveredLines?: Span;
}

interface Evidence {
  sources: Sources;
  coverage: Coverage | undefined;
  witnesses: ReadonlyMap<string, Witness>;
}

function statementOf(mutant: JudgedMutant, sources: Sources): Span {
  const [first = mutant.line, last = mutant.endLine] =
    sources
      .functionOf(mutant)
      ?.statements.findLast(([from, to]) => from <= mutant.line && mutant.line <= to) ?? [];
  return [first, last];
}

/** A block is a function's uncovered statements with no line between them that a test runs. */
function uncoveredBlocks(
  mutants: JudgedMutant[],
  { sources, coverage }: Evidence,
): Map<JudgedMutant, Span> {
  const blocks = new Map<JudgedMutant, Span>();
  const byFunction = groupBy(mutants, (mutant) => sources.functionOf(mutant) ?? mutant.file);
  for (const inFunction of byFunction.values()) {
    let block: Span | undefined;
    for (const mutant of inFunction.sort((a, b) => a.line - b.line)) {
      const [first, last] = statementOf(mutant, sources);
      const run = coverage?.use(mutant.file).lines ?? {};
      for (let line = block?.[1] ?? first; block && line < first; line++) {
        if (run[line]) block = undefined;
      }
      block ??= [first, last];
      block[1] = Math.max(block[1], last);
      blocks.set(mutant, block);
    }
  }
  return blocks;
}

/** Keeps the order of `ranked`: each gap stands where its first survivor stood. */
export function groupIntoGaps(ranked: readonly Ranked[], evidence: Evidence): Gap[] {
  const uncovered = ranked.map(({ mutant }) => mutant).filter((m) => m.status === "noCoverage");
  const blocks = uncoveredBlocks(uncovered, evidence);
  const keysOf = ({ mutant, rank }: Ranked): (string | Span)[] => {
    const block = blocks.get(mutant);
    if (block) return [block];
    const [line] = statementOf(mutant, evidence.sources);
    const witness = evidence.witnesses.get(mutant.fingerprint);
    const sameTest = witness?.outcome === "found" ? [witness.example.body] : [];
    return [...sameTest, `${mutant.file}:${line}`].map((key) => `${rank.tier} ${key}`);
  };
  const gaps: Gap[] = [];
  const byKey = new Map<string | Span, Gap>();
  for (const each of ranked) {
    const keys = keysOf(each);
    const known = keys.map((key) => byKey.get(key)).find(Boolean);
    if (known) {
      known.others.push(each.mutant);
      continue;
    }
    const gap = { ...each, others: [], uncoveredLines: blocks.get(each.mutant) };
    gaps.push(gap);
    for (const key of keys) byKey.set(key, gap);
  }
  return gaps;
}
