import type { JudgedMutant, Runner } from "../model/mutant.js";
import { testFamily } from "../model/suite.js";
import type { Baseline } from "./baseline.js";
import { type Evidence, impactOf } from "./impact.js";
import { type Change, regainedTests, unreliableTests } from "./versions.js";

export interface PlanInput extends Omit<Change, "before">, Evidence {
  /** Absent if nothing is known of the run that gave the verdicts, or if its set-up was another. */
  before: Baseline | undefined;
  /** Mutants of the project as it is now, with the verdicts that they had. */
  mutants: readonly JudgedMutant[];
  runner: Runner;
}

export interface Plan {
  /** Verdicts that the change may have altered, in the scope or not. */
  outdated: JudgedMutant[];
  /** The mutants to judge now. */
  open: JudgedMutant[];
}

/** Whether a stored verdict does not serve a run with this runner. */
export function needsJudging({ verdict }: JudgedMutant, runner: Runner): boolean {
  if (!verdict || verdict.stale) return true;
  return verdict.runner !== "fresh" && verdict.runner !== runner;
}

function unreliableKills(mutants: JudgedMutant[], baseline: Baseline): JudgedMutant[] {
  const unreliable = unreliableTests(baseline);
  if (unreliable.size === 0) return [];
  const ids = new Set(baseline.suite.tests.map(({ id }) => id));
  const families = new Set([...unreliable].map(testFamily));
  // An id that differs on each collection stands for all the cases of its function.
  const isUnreliable = (test = "") =>
    ids.has(test) ? unreliable.has(test) : families.has(testFamily(test));
  return mutants.filter(({ verdict }) => isUnreliable(verdict?.killedBy));
}

function outdatedMutants(input: PlanInput): JudgedMutant[] {
  const judged = input.mutants.filter(({ verdict }) => verdict && !verdict.stale);
  if (!input.before) return judged;
  const change = { ...input, before: input.before };
  const unreliable = new Set(unreliableKills(judged, input.after));
  if (change.paths.size === 0 && regainedTests(change).length === 0) return [...unreliable];
  const impact = impactOf(change);
  if (!impact) return judged;
  return judged.filter(
    (each) => unreliable.has(each) || (each.verdict && impact.outdates(each, each.verdict)),
  );
}

/** Decides what to judge, from two baselines, the changes between them and each verdict's evidence. */
export function planRun(input: PlanInput): Plan {
  const outdated = new Set(outdatedMutants(input));
  const open = input.mutants.filter(
    (mutant) => mutant.inScope && (outdated.has(mutant) || needsJudging(mutant, input.runner)),
  );
  return { outdated: [...outdated], open };
}
