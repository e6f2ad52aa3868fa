import type { JudgedMutant, Mutant } from "../model/mutant.js";
import type { Rank } from "../model/rank.js";
import type { Witness } from "../model/witness.js";
import {
  type Code,
  type Span,
  statementOf,
  type UncoveredBlock,
  uncoveredBlocks,
} from "./uncovered.js";

export interface Ranked {
  mutant: JudgedMutant;
  rank: Rank;
}

/** Survivors that one test would probably kill, represented by the most material of them. */
export interface Gap extends Ranked {
  /** Most material first. */
  others: JudgedMutant[];
  /** The first and last lines of its block of statements that no test runs, if it has one. */
  uncoveredLines?: Span;
}

interface Evidence extends Code {
  witnesses: ReadonlyMap<string, Witness>;
}

type Key = string | UncoveredBlock;

/**
 * Survivors are one gap if they are in one uncovered block or the condition that guards it, or if
 * they have one tier and share a statement or a witness. Each gap stands where its first survivor
 * stood in `ranked`.
 */
export function groupIntoGaps(ranked: readonly Ranked[], evidence: Evidence): Gap[] {
  const uncovered = ranked.map(({ mutant }) => mutant).filter((m) => m.status === "noCoverage");
  const blockOf = new Map<Mutant | string, UncoveredBlock>();
  for (const block of uncoveredBlocks(uncovered, evidence)) {
    for (const mutant of block.mutants) blockOf.set(mutant, block);
    if (block.guardLine) blockOf.set(`${block.mutants[0]?.file}:${block.guardLine}`, block);
  }
  const keysOf = ({ mutant, rank }: Ranked): Key[] => {
    const statement = `${mutant.file}:${statementOf(mutant, evidence.sources)[0]}`;
    const block = blockOf.get(mutant) ?? (rank.tier === "material" && blockOf.get(statement));
    if (block) return [block];
    const witness = evidence.witnesses.get(mutant.fingerprint);
    const sameTest = witness?.outcome === "found" ? [witness.example.body] : [];
    return [...sameTest, statement].map((key) => `${rank.tier} ${key}`);
  };
  const gaps: Gap[] = [];
  const byKey = new Map<Key, Gap>();
  for (const each of ranked) {
    const keys = keysOf(each);
    const known = keys.map((key) => byKey.get(key)).find(Boolean);
    if (known) {
      known.others.push(each.mutant);
      continue;
    }
    const block = keys.find((key) => typeof key !== "string");
    const gap = { ...each, others: [], uncoveredLines: block?.lines };
    gaps.push(gap);
    for (const key of keys) byKey.set(key, gap);
  }
  return gaps;
}
