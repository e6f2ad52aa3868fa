import type { Acceptance } from "../model/acceptance.js";
import type { Check } from "../model/gate.js";
import type { JudgedMutant } from "../model/mutant.js";
import type { Rank } from "../model/rank.js";
import { type Counts, formatScore, scoreOf } from "../model/score.js";
import type { Unchecked } from "../model/unchecked.js";
import { testSource, type Witness } from "../model/witness.js";
import { plural, shortened } from "../model/wording.js";
import type { Gap } from "../rank/gaps.js";
import type { PartialRun } from "../results/partial.js";
import type { Results } from "../results/results.js";
import { rankOf } from "../results/survivor-list.js";
import type { Sources } from "../store/sources.js";

export interface ReportedSurvivor {
  mutant: JudgedMutant;
  /** The rank, whose reasons include what the search for a witness found. */
  rank: Rank;
  diff: string;
  witness: Witness | undefined;
  /** The baseline has it too. */
  isKnown: boolean;
}

/** The most material survivor of those that one test would probably kill. */
export interface ReportedGap extends ReportedSurvivor {
  others: ReportedSurvivor[];
  /** The first and last lines of its block of statements that no test runs, if it has one. */
  uncoveredLines?: readonly [number, number];
}

/** What every format but JSON shows. */
export interface View {
  scope: string;
  mutants: readonly JudgedMutant[];
  counts: Counts;
  /** Present when `--max-time` or `--sample` has left some of the mutants out. */
  partial?: PartialRun;
  sources: Sources;
  /** Most material first. */
  survivors: ReportedSurvivor[];
  /** Most material first, and those that the baseline has last. */
  gaps: ReportedGap[];
  hasBaseline: boolean;
  /** The project's folder within its repository. */
  folder: string;
  /** The URL of the repository's files at this commit. */
  linkBase?: string;
  /** Present when the gate has rules, and can decide. */
  gate?: { passed: boolean; checks: Check[]; newAcceptances: Acceptance[] };
  warnings: string[];
  /** With `--since`, the changed lines that nothing checked. */
  unchecked?: Unchecked[];
}

const LONGEST_DIFF = 1500;

export const THRESHOLDS = { high: 80, low: 60 };

export function reportedSurvivor(
  results: Results,
  mutant: JudgedMutant,
  isKnown: boolean,
): ReportedSurvivor {
  return {
    mutant,
    rank: rankOf(results, mutant),
    diff: shortened(results.sources.diff(mutant), LONGEST_DIFF),
    witness: results.witnesses().get(mutant.fingerprint),
    isKnown,
  };
}

export function reportedGap(results: Results, gap: Gap, isKnown = false): ReportedGap {
  return {
    ...reportedSurvivor(results, gap.mutant, isKnown),
    others: gap.others.map((other) => reportedSurvivor(results, other, isKnown)),
    uncoveredLines: gap.uncoveredLines,
  };
}

export function headline({ counts, gate, partial }: View): string {
  const name = partial ? "Partial mutation score" : "Mutation score";
  const score =
    counts.total === 0 ? "Nothing to mutate" : `${name} ${formatScore(scoreOf(counts))}`;
  return gate ? `${score}: the gate ${gate.passed ? "passed" : "failed"}` : score;
}

export function outcomeOf({ status }: JudgedMutant): string {
  return status === "noCoverage" ? "no test runs it" : "survived";
}

/** A survivor as plain text. */
export function survivorDescription(survivor: ReportedSurvivor): string {
  const { mutant, rank, diff } = survivor;
  return [`This change ${verbOf(mutant)} (${rank.tier}):`, diff, ...rank.reasons].join("\n");
}

function verbOf({ status }: JudgedMutant): string {
  return status === "noCoverage" ? "is in code that no test runs" : "fails no test";
}

export function acceptedIn({ mutants }: View): { mutant: JudgedMutant; reason: string }[] {
  return mutants.flatMap((mutant) =>
    mutant.acceptedBecause === undefined ? [] : [{ mutant, reason: mutant.acceptedBecause }],
  );
}

/** Whether it is worth a reader's attention. */
export function matters({ rank }: ReportedSurvivor): boolean {
  return rank.tier === "material" || rank.tier === "uncertain";
}

/** The lines of a gap that no test runs, and how many more survivors it has. "" if neither. */
export function extentOf({ mutant, others, uncoveredLines }: ReportedGap): string {
  const [first, last] = uncoveredLines ?? (mutant.status === "noCoverage" ? [mutant.line] : []);
  return [
    first && `No test runs ${last && last > first ? `lines ${first}-${last}` : `line ${first}`}.`,
    others.length > 0 &&
      `The same test would probably kill ${plural(others.length, "more survivor")}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

/** The sentence about its witness, if one was found, and the rules' reasons. */
export function reasonsOf({ rank, witness }: ReportedSurvivor): {
  witness?: string;
  rules: string[];
} {
  return {
    // The sentence ends with the values that differ, and the rank's copy of it may be cut short.
    witness: witness?.outcome === "found" ? witness.description : undefined,
    rules: rank.reasons.slice(rank.rules[0] === "witness" ? 1 : 0),
  };
}

/** A test that passes now and fails with the change, if a witness was found. */
export function testOf({ witness }: ReportedSurvivor): string | undefined {
  return witness?.outcome === "found" ? testSource(witness.example) : undefined;
}

export const TEST_CAVEAT = "It pins what the code does today. Check that this is what you intend.";

/** A reviewer who is new to mutation testing could take a diff for a suggestion. */
export const GAPS_LEAD = "Each diff is a change to the code that no test notices.";

export function gapsHeading({ survivors, gaps, hasBaseline }: View): string {
  const isNew = ({ isKnown }: ReportedSurvivor) => !isKnown;
  const [newGaps, newSurvivors] = [gaps.filter(isNew).length, survivors.filter(isNew).length];
  return hasBaseline
    ? `${plural(newGaps, "new gap")} (${plural(newSurvivors, "new survivor")}, and ${survivors.length - newSurvivors} that the baseline has)`
    : `${plural(newGaps, "gap")} in the tests (${plural(newSurvivors, "survivor")})`;
}
