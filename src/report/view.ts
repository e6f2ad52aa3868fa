import type { Acceptance } from "../model/acceptance.js";
import type { Check } from "../model/gate.js";
import type { JudgedMutant } from "../model/mutant.js";
import type { Rank } from "../model/rank.js";
import { type Counts, formatScore, scoreOf } from "../model/score.js";
import type { Unchecked } from "../model/unchecked.js";
import type { Witness } from "../model/witness.js";
import { plural } from "../model/wording.js";
import type { Sources } from "../store/sources.js";

export interface ReportedSurvivor {
  mutant: JudgedMutant;
  /** Its reasons include what the search for a witness found. */
  rank: Rank;
  diff: string;
  witness: Witness | undefined;
  /** The baseline has it too. */
  isKnown: boolean;
}

/** What every format but JSON shows. */
export interface View {
  scope: string;
  mutants: readonly JudgedMutant[];
  counts: Counts;
  sources: Sources;
  /** Most material first. */
  survivors: ReportedSurvivor[];
  hasBaseline: boolean;
  /** The project's folder within its repository. */
  folder: string;
  /** Present when the gate has rules, and can decide. */
  gate?: { passed: boolean; checks: Check[]; newAcceptances: Acceptance[] };
  warnings: string[];
  /** With `--since`, the changed lines that nothing checked. */
  unchecked?: Unchecked[];
}

export const THRESHOLDS = { high: 80, low: 60 };

export function headline({ counts, gate }: View): string {
  const score =
    counts.total === 0 ? "Nothing to mutate" : `Mutation score ${formatScore(scoreOf(counts))}`;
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

export function survivorsHeading({ survivors, hasBaseline }: View): string {
  const fresh = survivors.filter(({ isKnown }) => !isKnown).length;
  return hasBaseline
    ? `${plural(fresh, "new survivor")}, and ${survivors.length - fresh} that the baseline has`
    : plural(fresh, "survivor");
}
