import { dirname } from "node:path";
import type { Trace } from "../model/evidence.js";
import { isDetected, type JudgedMutant, type Runner, type Verdict } from "../model/mutant.js";
import type { SourceFile } from "../model/outline.js";
import type { Baseline } from "./baseline.js";
import { type Change, type Impact, impactOf } from "./impact.js";
import { Coverage } from "./reach.js";

export interface PlanInput extends Omit<Change, "before"> {
  /** Absent if nothing is known of the run that gave the verdicts, or if its set-up was another. */
  before: Baseline | undefined;
  /** Mutants of the project as it is now, with the verdicts that they had. */
  mutants: readonly JudgedMutant[];
  sourceOf(path: string): SourceFile;
  traceOf(id: string): Trace | undefined;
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

/** Answers whether any test between two others is affected, in one version of the suite. */
class AffectedRange {
  private readonly positions = new Map<string, number>();
  private readonly counts = [0];

  constructor({ suite }: Baseline, affected: ReadonlySet<string>) {
    for (const [position, { id }] of suite.tests.entries()) {
      this.positions.set(id, position);
      this.counts.push((this.counts[position] ?? 0) + Number(affected.has(id)));
    }
  }

  positionOf(test: string): number | undefined {
    return this.positions.get(test);
  }

  /** True also if either test is missing. With no first test, it starts at the beginning. */
  includes(first: string | undefined, last: string): boolean {
    const [from, to] = [first === undefined ? 0 : this.positionOf(first), this.positionOf(last)];
    return from === undefined || to === undefined || this.counts[to + 1] !== this.counts[from];
  }
}

function outdatedBy(input: PlanInput, before: Baseline, impact: Impact) {
  const { after, paths, sourceOf, traceOf } = input;
  const coverage = new Coverage(after.suite, (path) => after.uses.get(path));
  const [oldRange, range] = [
    new AffectedRange(before, impact.tests),
    new AffectedRange(after, impact.tests),
  ];
  const listed = new Set(
    [...paths].flatMap(([path, kind]) => (kind === "edited" ? [] : dirname(path))),
  );
  const usesChange = ({ called, read }: Trace) =>
    read.some((path) => paths.has(path) || listed.has(path || ".")) ||
    Object.entries(called).some(
      ([path, names]) =>
        impact.files.has(path) ||
        // Only the mutant loads this file, so nothing is known of how it has changed.
        (paths.has(path) && !before.modules.has(path)) ||
        names.some((name) => impact.functions.get(path)?.has(name)),
    );
  const answers = new Map<string, boolean>();
  const ranChange = ({ traceId = "" }: Verdict) => {
    const trace = answers.has(traceId) ? undefined : traceOf(traceId);
    if (!answers.has(traceId)) answers.set(traceId, !trace || usesChange(trace));
    return answers.get(traceId);
  };
  const hasAnyEffect = impact.tests.size > 0 || impact.hasImportChange;

  return (mutant: JudgedMutant, verdict: Verdict): boolean => {
    const { file } = mutant;
    const { moment, positions } = coverage.reach(mutant, sourceOf(file));
    const isAffected = (position: number) =>
      impact.tests.has(after.suite.tests[position]?.id ?? "");
    if (verdict.method === "no test" || verdict.status === "skipped") {
      if (moment !== "never" || positions.length > 0) return true;
    } else if (ranChange(verdict) || impact.functions.get(file)?.has(mutant.function)) return true;
    if (isDetected(verdict.status)) {
      const { killedBy, firstTest } = verdict;
      if (killedBy === undefined || verdict.ending === "collection")
        return verdict.ending === "collection" ? impact.hasImportChange : hasAnyEffect;
      if (firstTest === undefined && impact.hasImportChange && moment !== "test") return true;
      if ([oldRange, range].some((each) => each.includes(firstTest, killedBy))) return true;
      const end = range.positionOf(killedBy) ?? 0;
      return positions.some((position) => position < end && isAffected(position));
    }
    if (verdict.method === "whole suite" && hasAnyEffect) return true;
    if ((moment === "never") !== (verdict.status !== "survived")) return true;
    if (moment !== "never" && moment !== "test" && verdict.method !== "whole suite") return true;
    const readers = coverage.readersOf(file);
    const isReadAnew =
      paths.has(file) && (readers.length > 0 || coverage.use(file).isReadOutsideTests);
    return (
      isReadAnew || positions.some(isAffected) || readers.some(({ id }) => impact.tests.has(id))
    );
  };
}

function outdatedMutants(input: PlanInput): JudgedMutant[] {
  const { before, after, paths } = input;
  const judged = input.mutants.filter(({ verdict }) => verdict && !verdict.stale);
  if (!before) return judged;
  const unreliable = new Set([...after.suite.flaky, ...after.suite.failing]);
  const isBack = (test: string) => !unreliable.has(test);
  const hasRegainedTests = [...before.suite.flaky, ...before.suite.failing].some(isBack);
  const byUnreliable = ({ verdict }: JudgedMutant) => unreliable.has(verdict?.killedBy ?? "");
  if (paths.size === 0 && !hasRegainedTests) return judged.filter(byUnreliable);
  const impact = impactOf({ ...input, before });
  if (!impact) return judged;
  const isOutdated = outdatedBy(input, before, impact);
  return judged.filter(
    (each) => byUnreliable(each) || (each.verdict && isOutdated(each, each.verdict)),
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
