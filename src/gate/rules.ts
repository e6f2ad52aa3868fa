import type { Acceptance } from "../model/acceptance.js";
import { unique } from "../model/collections.js";
import type { Check, GateRules } from "../model/gate.js";
import { pathMatcher } from "../model/glob.js";
import { isSurvivor, type JudgedMutant } from "../model/mutant.js";
import { typableId } from "../model/mutant-names.js";
import { countStatuses, formatScore, scoreOf } from "../model/score.js";
import type { Unchecked } from "../model/unchecked.js";
import { listed, plural } from "../model/wording.js";

/** How a run differs from its baseline. */
export interface Comparison {
  newSurvivors: JudgedMutant[];
  /** The fingerprints of the new survivors that the baseline's tests detected. */
  regressions: Set<string>;
  newAcceptances: Acceptance[];
}

export interface GatedRun {
  /** The mutants in the run's scope. All have a verdict. */
  mutants: readonly JudgedMutant[];
  /** With `--since`, the mutants on changed lines. */
  onChangedLines?: readonly JudgedMutant[];
  /** With `--since`, the mutants that a test killed before it changed. */
  onceKilled?: readonly JudgedMutant[];
  isMaterial(mutant: JudgedMutant): boolean;
  comparison?: Comparison;
  /** With `--since`, the changed lines that nothing checked. */
  unchecked?: readonly Unchecked[];
}

export interface RuleResult extends Check {
  /** The survivors that count against the rule. */
  survivors: JudgedMutant[];
}

const survivorsOf = (mutants: readonly JudgedMutant[]) =>
  mutants.filter(({ status }) => isSurvivor(status));

function floor(
  rule: Check["rule"],
  subject: string,
  mutants: readonly JudgedMutant[],
  least: number,
): RuleResult {
  const counts = countStatuses(mutants);
  const score = scoreOf(counts);
  // Mutants that were all skipped measured nothing, and so meet no floor.
  const passed = score === null ? counts.skipped === 0 : score >= least;
  const detected = counts.killed + counts.timeout;
  const share = `${detected} of ${detected + counts.survived + counts.noCoverage}`;
  const message =
    score === null
      ? `${subject} has ${passed ? "no mutants" : "only skipped mutants"} to hold to the floor of ${least}%.`
      : `${subject} is ${formatScore(score)} (${share}), ${passed ? "which meets" : "below"} the floor of ${least}%.`;
  return { rule, passed, message, survivors: survivorsOf(mutants) };
}

function floors({ minScore, minScoreByPath }: GateRules, run: GatedRun): RuleResult[] {
  const { mutants, onChangedLines = mutants } = run;
  const held = (rule: Check["rule"], subject: string, least: number, paths = ["*"]) => {
    const isInPaths = pathMatcher(paths);
    const [all = [], changed = []] = [mutants, onChangedLines].map((each) =>
      each.filter(({ file }) => isInPaths(file)),
    );
    // Old kills that are checked again must not carry poorly tested new code over the floor.
    const isDiluted = changed.length > 0 && changed.length < all.length;
    return [
      floor(rule, subject, all, least),
      ...(isDiluted ? [floor(rule, `${subject} on changed lines alone`, changed, least)] : []),
    ];
  };
  return [
    ...(minScore === undefined ? [] : held("min_score", "The score", minScore)),
    ...Object.entries(minScoreByPath).flatMap(([path, least]) =>
      held("min_score_by_path", `The score of ${path}`, least, [path]),
    ),
  ];
}

function materialLimit(most: number, { mutants, isMaterial }: GatedRun): RuleResult {
  const survivors = survivorsOf(mutants).filter(isMaterial);
  const passed = survivors.length <= most;
  const message = `${plural(survivors.length, "material survivor")}, ${passed ? "within" : "over"} the limit of ${most}.`;
  return { rule: "max_material_survivors", passed, message, survivors };
}

/** A timeout counts as detected, so a slow machine or a tight limit can raise the score. */
function timeoutLimit(most: number, { mutants }: GatedRun): RuleResult {
  const ids = mutants.filter(({ status }) => status === "timeout").map(({ id }) => typableId(id));
  const passed = ids.length <= most;
  const outcome = passed
    ? `within the limit of ${most}`
    : `over the limit of ${most}: ${listed(ids)}`;
  const message = `${plural(ids.length, "timeout")}, ${outcome}.`;
  return { rule: "max_timeouts", passed, message, survivors: [] };
}

function noLostKills({ onceKilled = [], unchecked = [] }: GatedRun): RuleResult {
  const survivors = survivorsOf(onceKilled);
  const unknown = unique(unchecked.filter(({ kind }) => kind === "test").map(({ file }) => file));
  const message =
    unknown.length > 0
      ? `What ${listed(unknown)} killed at the merge base is not known, as those tests could not be run. Run mutsieve there first, and keep its .mutsieve/.`
      : `${plural(survivors.length, "survivor")} that a changed test used to kill; none is allowed.`;
  const passed = survivors.length + unknown.length === 0;
  return { rule: "refuse_lost_kills", passed, message, survivors };
}

function againstBaseline(rules: GateRules, comparison: Comparison): RuleResult[] {
  const { newSurvivors, regressions, newAcceptances } = comparison;
  const lost = regressions.size > 0 ? `; the tests used to detect ${regressions.size} of them` : "";
  const survivors: RuleResult = {
    rule: "baseline",
    passed: newSurvivors.length === 0,
    message: `${plural(newSurvivors.length, "new survivor")} since the baseline${lost}.`,
    survivors: newSurvivors,
  };
  const acceptances: RuleResult = {
    rule: "refuse_new_acceptances",
    passed: newAcceptances.length === 0,
    message: `${plural(newAcceptances.length, "new acceptance")} since the baseline; none is allowed.`,
    survivors: [],
  };
  return rules.refuseNewAcceptances ? [survivors, acceptances] : [survivors];
}

function noUnchecked({ unchecked = [] }: GatedRun): RuleResult {
  const message = `${plural(unchecked.length, "change")} that no mutant checks; none is allowed.`;
  return { rule: "fail_on_unchecked", passed: unchecked.length === 0, message, survivors: [] };
}

/** A floor such as 0.8 is probably meant as a fraction, and almost any score meets it. */
export function floorWarnings({ minScore, minScoreByPath }: GateRules): string[] {
  const all = [minScore ?? 0, ...Object.values(minScoreByPath)];
  return unique(all.filter((least) => least > 0 && least <= 1)).map((least) => {
    const meant = Number((least * 100).toPrecision(12));
    return `The floor ${least} is read as ${least}%, not ${meant}%. For ${meant}%, give ${meant}.`;
  });
}

/** Every rule is applied by itself, and the gate passes only if all of them do. */
export function applyGate(rules: GateRules, run: GatedRun): RuleResult[] {
  const { maxMaterialSurvivors: most, maxTimeouts } = rules;
  return [
    ...floors(rules, run),
    ...(most === undefined ? [] : [materialLimit(most, run)]),
    ...(maxTimeouts === undefined ? [] : [timeoutLimit(maxTimeouts, run)]),
    ...(run.comparison ? againstBaseline(rules, run.comparison) : []),
    ...(rules.refuseLostKills ? [noLostKills(run)] : []),
    ...(rules.failOnUnchecked ? [noUnchecked(run)] : []),
  ];
}
