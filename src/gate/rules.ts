import type { Acceptance } from "../model/acceptance.js";
import type { Check, GateRules } from "../model/gate.js";
import { pathMatcher } from "../model/glob.js";
import { isSurvivor, type JudgedMutant } from "../model/mutant.js";
import { countStatuses, formatScore, scoreOf } from "../model/score.js";
import { plural } from "../model/wording.js";

/** How a run differs from its baseline. */
export interface Comparison {
  newSurvivors: JudgedMutant[];
  /** The fingerprints of those of them that the baseline's tests detected. */
  regressions: Set<string>;
  newAcceptances: Acceptance[];
}

export interface Evidence {
  /** The declared scope, all of it judged. */
  mutants: readonly JudgedMutant[];
  /** With `--since`, those of them on changed lines. */
  onChangedLines?: readonly JudgedMutant[];
  isMaterial(mutant: JudgedMutant): boolean;
  comparison?: Comparison;
}

export interface Finding extends Check {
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
): Finding {
  const counts = countStatuses(mutants);
  const score = scoreOf(counts);
  const passed = score === null || score >= least;
  const detected = counts.killed + counts.timeout;
  const share = `${detected} of ${detected + counts.survived + counts.noCoverage}`;
  const message =
    score === null
      ? `${subject} has no mutants to hold to the floor of ${least}%.`
      : `${subject} is ${formatScore(score)} (${share}), ${passed ? "which meets" : "below"} the floor of ${least}%.`;
  return { rule, passed, message, survivors: survivorsOf(mutants) };
}

function floors({ minScore, minScoreByPath }: GateRules, evidence: Evidence): Finding[] {
  const { mutants, onChangedLines = mutants } = evidence;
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

function materialLimit(most: number, { mutants, isMaterial }: Evidence): Finding {
  const survivors = survivorsOf(mutants).filter(isMaterial);
  const passed = survivors.length <= most;
  const message = `${plural(survivors.length, "material survivor")}, ${passed ? "within" : "over"} the limit of ${most}.`;
  return { rule: "max_material_survivors", passed, message, survivors };
}

function againstBaseline(rules: GateRules, comparison: Comparison): Finding[] {
  const { newSurvivors, regressions, newAcceptances } = comparison;
  const lost = regressions.size > 0 ? `; the tests used to detect ${regressions.size} of them` : "";
  const survivors: Finding = {
    rule: "baseline",
    passed: newSurvivors.length === 0,
    message: `${plural(newSurvivors.length, "new survivor")} since the baseline${lost}.`,
    survivors: newSurvivors,
  };
  const acceptances: Finding = {
    rule: "refuse_new_acceptances",
    passed: newAcceptances.length === 0,
    message: `${plural(newAcceptances.length, "new acceptance")} since the baseline; none is allowed.`,
    survivors: [],
  };
  return rules.refuseNewAcceptances ? [survivors, acceptances] : [survivors];
}

/** Every rule is applied by itself, and the gate passes only if all of them do. */
export function applyGate(rules: GateRules, evidence: Evidence): Finding[] {
  const { maxMaterialSurvivors: most } = rules;
  return [
    ...floors(rules, evidence),
    ...(most === undefined ? [] : [materialLimit(most, evidence)]),
    ...(evidence.comparison ? againstBaseline(rules, evidence.comparison) : []),
  ];
}
