import { resolve } from "node:path";
import { z } from "zod";
import { acceptanceSchema } from "../model/acceptance.js";
import { MutsieveError } from "../model/errors.js";
import { checkSchema, type GateRules } from "../model/gate.js";
import { pathMatcher } from "../model/glob.js";
import { isSurvivor, type JudgedMutant } from "../model/mutant.js";
import { type OperatorSet, operatorsText, parseOperators } from "../model/operators.js";
import { countsSchema, scoreSchema } from "../model/score.js";
import { uncheckedListSchema } from "../model/unchecked.js";
import { plural } from "../model/wording.js";
import type { ProjectFiles } from "../project/project.js";
import { describeScope, isOnChangedLine } from "../project/scope.js";
import { type BaselineReport, readBaselineFor } from "../report/read.js";
import { incompleteness } from "../results/completeness.js";
import type { Results } from "../results/results.js";
import { scoreWarnings } from "../results/source-readers.js";
import { type Summary, tally } from "../results/summary.js";
import {
  describeGap,
  gapsOf,
  otherMembers,
  ruleRank,
  survivorSchema,
} from "../results/survivor-list.js";
import { uncheckedLines } from "../results/unchecked.js";
import { isFile } from "../system/files.js";
import { matchBaseline } from "./baseline.js";
import { applyGate, type Comparison, floorWarnings } from "./rules.js";

/** The gate's rules. Each overrides the setting of the same name in `[tool.mutsieve]`. */
export const rulesInput = z.object({
  minScore: z.number().min(0).max(100).optional(),
  maxMaterialSurvivors: z.int().min(0).optional(),
  maxTimeouts: z.int().min(0).optional(),
  baseline: z.string().min(1).optional().describe("An earlier JSON report."),
  refuseNewAcceptances: z.boolean().optional(),
  refuseLostKills: z.boolean().optional().describe("Fail on what a changed test no longer kills."),
  failOnUnchecked: z.boolean().optional().describe("Fail on changed lines that no mutant checks."),
});

export const gateResult = z.object({
  passed: z.boolean(),
  scope: z.string(),
  score: scoreSchema,
  counts: countsSchema,
  checks: z.array(checkSchema),
  totalSurvivors: z.number().describe("The survivors that caused a failure."),
  totalGaps: z.number().describe("The tests that it would probably take to kill them."),
  survivors: z
    .array(survivorSchema.extend({ wasDetected: z.boolean().optional() }))
    .describe("Those survivors: one for each gap, most material first, and then the others."),
  newAcceptances: z.array(acceptanceSchema),
  warnings: z.array(z.string()),
  unchecked: uncheckedListSchema,
});
export type GateResult = z.infer<typeof gateResult>;

/** `hasSince` says whether the run to be gated is of a diff. */
export function rulesFor(
  project: ProjectFiles,
  given: z.infer<typeof rulesInput>,
  hasSince: boolean,
): GateRules {
  const { root, settings } = project;
  if ((given.failOnUnchecked || given.refuseLostKills) && !hasSince) {
    const flag = given.failOnUnchecked ? "--fail-on-unchecked" : "--refuse-lost-kills";
    throw new MutsieveError(
      `${flag} is about changed lines, and this run has no --since.`,
      "Give `mutsieve run` --since REF, or leave the flag out.",
    );
  }
  const places = given.baseline
    ? [resolve(given.baseline), resolve(root, given.baseline)]
    : [settings.baseline && resolve(root, settings.baseline)];
  return {
    minScore: given.minScore ?? settings.min_score,
    minScoreByPath: settings.min_score_by_path ?? {},
    maxMaterialSurvivors: given.maxMaterialSurvivors ?? settings.max_material_survivors,
    maxTimeouts: given.maxTimeouts ?? settings.max_timeouts,
    baseline: places.find((path) => path && isFile(path)) ?? (places[0] || undefined),
    refuseNewAcceptances: given.refuseNewAcceptances ?? settings.refuse_new_acceptances ?? false,
    refuseLostKills: hasSince && (given.refuseLostKills ?? settings.refuse_lost_kills ?? false),
    failOnUnchecked: hasSince && (given.failOnUnchecked ?? settings.fail_on_unchecked ?? false),
  };
}

/** Refuses a rule that could never fail. */
export function checkRules({ layout }: ProjectFiles, rules: GateRules): void {
  if (rules.refuseNewAcceptances && rules.baseline === undefined) {
    throw new MutsieveError(
      "New acceptances can be refused only against a baseline.",
      "Give --baseline FILE, or set `baseline` under [tool.mutsieve].",
    );
  }
  for (const path of Object.keys(rules.minScoreByPath)) {
    if (layout.sources.some(pathMatcher([path]))) continue;
    throw new MutsieveError(
      `min_score_by_path has a floor for "${path}", which matches no source file.`,
      "Give a path or pattern relative to the project. `mutsieve doctor` lists the sources.",
    );
  }
}

/** mutate_only_covered_lines skips the mutants that no test runs. In new code, they must count. */
function withUncovered({ project }: Results, mutants: readonly JudgedMutant[]): JudgedMutant[] {
  const { onlyCoveredLines } = project.mutmutSettings;
  return mutants.map((mutant) =>
    onlyCoveredLines && mutant.status === "skipped" ? { ...mutant, status: "noCoverage" } : mutant,
  );
}

export function compareWithBaseline(
  results: Results,
  mutants: readonly JudgedMutant[],
  baseline: BaselineReport,
): Comparison {
  const stored = results.store.sources.versions();
  const earlier = matchBaseline(baseline, results.mutants, (path) =>
    stored.has(path) ? results.sources.get(path) : undefined,
  );
  const outcome = ({ fingerprint }: { fingerprint: string }) => earlier.get(fingerprint)?.outcome;
  const isNew = (mutant: JudgedMutant) => {
    const then = outcome(mutant);
    // A mutant that was skipped then as well is old code that still has no test.
    if (then === "unjudged" && mutant.verdict?.status === "skipped") return false;
    return then !== "survived" && then !== "accepted";
  };
  const newSurvivors = withUncovered(results, mutants).filter(
    (mutant) => isSurvivor(mutant.status) && isNew(mutant),
  );
  const known = new Set(baseline.acceptances);
  const regressions = newSurvivors.filter((mutant) => outcome(mutant) === "detected");
  return {
    newSurvivors,
    regressions: new Set(regressions.map(({ fingerprint }) => fingerprint)),
    newAcceptances: results.acceptances.filter(
      (entry) => !known.has(entry.fingerprint) && outcome(entry) !== "accepted",
    ),
  };
}

/** The limits in a project's settings were chosen for the operators that those settings name. */
export function checkOperators({ settings }: ProjectFiles, operators: OperatorSet): void {
  const limits = [
    settings.min_score,
    settings.min_score_by_path,
    settings.max_material_survivors,
    settings.max_timeouts,
  ];
  if (limits.every((limit) => limit === undefined)) return;
  const [set, used] = [operatorsText(parseOperators(settings.operators)), operatorsText(operators)];
  if (set === used) return;
  throw new MutsieveError(
    `The gate's limits in [tool.mutsieve] are for the operators "${set}", and the run uses "${used}", which gives another score.`,
    `Run with --no-gate or with --operators ${set}, or set operators = "${used}" beside the limits.`,
  );
}

function completeScope(results: Results): JudgedMutant[] {
  const { scope } = results.run;
  if (scope.shard) {
    throw new MutsieveError(
      `The last run was only shard ${scope.shard.index}/${scope.shard.count}. The other shards are missing.`,
      "Write each shard's `mutsieve report --format json`, then `mutsieve merge` them and gate that.",
    );
  }
  checkOperators(results.project, scope.operators);
  const problem = incompleteness(results);
  if (problem) throw problem;
  const mutants = results.mutants.filter(({ inScope }) => inScope);
  if (scope.since || mutants.some(({ status }) => status !== "skipped")) return mutants;
  throw new MutsieveError(
    `There are no mutants to gate in ${describeScope(scope)}.`,
    "mutmut mutates only functions and methods, and --operators all the rest. `mutsieve doctor` lists the sources.",
  );
}

/** Throws if the run lacks what a rule about new code needs. */
function checkNewCodeIsVisible({ run, project }: Results, rules: GateRules): void {
  const { since } = run.scope;
  const { onlyCoveredLines, raw } = project.mutmutSettings;
  const leavesOutUncovered = run.runner === "mutmut" && (onlyCoveredLines || raw.use_coverage);
  if (leavesOutUncovered && (since || rules.baseline !== undefined)) {
    throw new MutsieveError(
      "mutmut's own runner is set to make no mutants of code that no test runs, so untested new code would pass.",
      "Run with --runner fast, or turn off mutate_only_covered_lines (use_coverage in mutmut 2).",
    );
  }
  if (rules.failOnUnchecked && !since?.changes) {
    throw new MutsieveError(
      "The last run did not record which lines changed.",
      "Repeat the `mutsieve run --since`.",
    );
  }
}

function scopeWarnings({ run, project }: Results, mutants: readonly JudgedMutant[]): string[] {
  const { since } = run.scope;
  const skipped = mutants.filter(({ status }) => status === "skipped").length;
  const setting = `mutate_only_covered_lines skips ${plural(skipped, "mutant")} that no test runs`;
  return [
    since?.isEmpty === true && `No file differs from ${since.ref}, so the gate measured nothing.`,
    project.mutmutSettings.onlyCoveredLines &&
      skipped > 0 &&
      (since
        ? `${setting}. In a change, the gate counts them as uncovered.`
        : `${setting}, and the score leaves them out. Only --since or --baseline holds new code to a test.`),
  ].filter((warning) => warning !== false);
}

function baselineWarnings({ run }: Results, baseline: BaselineReport): string[] {
  return [
    baseline.mutmutVersion !== run.mutmutVersion &&
      `The baseline was made with mutmut ${baseline.mutmutVersion} and this run with ${run.mutmutVersion}, so mutants of old code may count as new. Take the baseline again.`,
    !baseline.isComplete &&
      "The baseline is not of a complete, up-to-date run. Survivors that it lacks count as new.",
  ].filter((warning) => warning !== false);
}

/** The verdict on a run that `--max-time` or `--sample` has cut short. No rule is applied to it. */
export function refusePartial({ scope, score, counts }: Summary): GateResult {
  const message = "Only a whole run can pass the gate. --no-gate leaves the gate out.";
  return {
    ...{ passed: false, scope, score, counts },
    checks: [{ rule: "whole_run", passed: false, message }],
    ...{ totalSurvivors: 0, totalGaps: 0, survivors: [], newAcceptances: [], warnings: [] },
  };
}

/** Applies the rules to the last run, or throws if it cannot be gated. Call `ensureRanks` first. */
export function decideGate(
  results: Results,
  rules: GateRules,
  page: { offset: number; limit: number },
): GateResult {
  checkRules(results.project, rules);
  const judged = completeScope(results);
  checkNewCodeIsVisible(results, rules);
  const { scope } = results.run;
  const { since } = scope;
  const mutants = since ? withUncovered(results, judged) : judged;
  const unchecked = uncheckedLines(scope, judged);
  const baseline =
    rules.baseline === undefined ? undefined : readBaselineFor(rules.baseline, scope.operators);
  const comparison = baseline && compareWithBaseline(results, mutants, baseline);
  const rechecked = new Set(since?.rechecked.map(({ fingerprint }) => fingerprint));
  const outcomes = applyGate(rules, {
    mutants,
    onChangedLines: since && mutants.filter((mutant) => isOnChangedLine(since, mutant)),
    onceKilled: mutants.filter(({ fingerprint }) => rechecked.has(fingerprint)),
    isMaterial: (mutant) => ruleRank(results, mutant).tier === "material",
    comparison,
    unchecked,
  });
  const failed = outcomes.filter(({ passed }) => !passed);
  const gaps = gapsOf(results, [
    ...new Map(
      failed.flatMap(({ survivors }) => survivors).map((each) => [each.fingerprint, each]),
    ).values(),
  ]);
  const causes = [...gaps, ...otherMembers(results, gaps)];
  return {
    passed: failed.length === 0,
    scope: describeScope(scope),
    ...tally(mutants),
    checks: outcomes.map(({ rule, passed, message }) => ({ rule, passed, message })),
    totalSurvivors: causes.length,
    totalGaps: gaps.length,
    survivors: causes.slice(page.offset, page.offset + page.limit).map((entry) => ({
      ...describeGap(results, entry),
      wasDetected:
        [comparison?.regressions, rechecked].some((each) => each?.has(entry.mutant.fingerprint)) ||
        undefined,
    })),
    newAcceptances: comparison?.newAcceptances ?? [],
    warnings: [
      ...floorWarnings(rules),
      ...scopeWarnings(results, judged),
      ...scoreWarnings(judged),
      ...(baseline ? baselineWarnings(results, baseline) : []),
    ],
    unchecked,
  };
}
