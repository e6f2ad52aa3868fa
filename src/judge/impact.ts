import { ANY_FUNCTION, type Trace } from "../model/evidence.js";
import { isDetected, type Mutant, type Verdict } from "../model/mutant.js";
import type { SourceFile } from "../model/outline.js";
import { type AffectedCode, affectedCode } from "./affected-code.js";
import { affectedTests } from "./affected-tests.js";
import type { Baseline } from "./baseline.js";
import { Coverage, type Reach } from "./reach.js";
import { type Change, changedFolders, versionsOf } from "./versions.js";

export interface Evidence {
  sourceOf(path: string): SourceFile;
  traceOf(id: string): Trace | undefined;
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

/** Tells which verdicts a change may have altered. */
export class Impact {
  private readonly coverage: Coverage;
  private readonly ranges: AffectedRange[];
  private readonly folders: Set<string>;
  private readonly traceAnswers = new Map<string, boolean>();
  private readonly affectsAnyRun: boolean;

  constructor(
    private readonly change: Change & Evidence,
    private readonly code: AffectedCode,
    private readonly tests: ReadonlySet<string>,
  ) {
    const { after } = change;
    this.coverage = new Coverage(after.suite, (path) => after.uses.get(path));
    this.ranges = versionsOf(change).map((version) => new AffectedRange(version, tests));
    this.folders = changedFolders(change);
    this.affectsAnyRun = tests.size > 0 || code.hasImportChange;
  }

  outdates(mutant: Mutant, verdict: Verdict): boolean {
    const reach = this.coverage.reach(mutant, this.change.sourceOf(mutant.file));
    if (verdict.method === "no test" || verdict.status === "skipped") {
      if (reach.moment !== "never" || reach.positions.length > 0) return true;
    } else if (this.isEdited(mutant.file, mutant.function) || this.ranChange(verdict)) return true;
    return isDetected(verdict.status)
      ? this.outdatesKill(mutant, verdict, reach)
      : this.outdatesSurvival(mutant, verdict, reach);
  }

  private isEdited(path: string, name: string): boolean {
    const edited = this.code.functions.get(path);
    return Boolean(name === ANY_FUNCTION ? edited?.size : edited?.has(name));
  }

  private isAffectedAt(position: number): boolean {
    return this.tests.has(this.change.after.suite.tests[position]?.id ?? "");
  }

  /** A mutant can take a branch that no test takes, so its own trace counts too. */
  private ranChange({ traceId = "" }: Verdict): boolean {
    const answer = this.traceAnswers.get(traceId) ?? this.usesChange(this.change.traceOf(traceId));
    this.traceAnswers.set(traceId, answer);
    return answer;
  }

  private usesChange(trace: Trace | undefined): boolean {
    if (!trace) return true;
    const { paths, before } = this.change;
    if (trace.read.some((path) => paths.has(path) || this.folders.has(path))) return true;
    return Object.entries(trace.called).some(([path, names]) => {
      // Only the mutant loads this file, so nothing is known of how it has changed.
      if (paths.has(path) && !before.modules.has(path)) return true;
      return this.code.files.has(path) || names.some((name) => this.isEdited(path, name));
    });
  }

  private outdatesKill({ file }: Mutant, verdict: Verdict, { moment, positions }: Reach): boolean {
    const { killedBy, firstTest, ending } = verdict;
    const { hasImportChange, functions } = this.code;
    if (ending === "collection") {
      // A test's decorators, such as its parameters, run at collection too.
      const [collected = ""] = killedBy?.split("::") ?? [];
      return hasImportChange || Boolean(functions.get(collected)?.size);
    }
    if (killedBy === undefined) return this.affectsAnyRun;
    if (hasImportChange && moment !== "test") return true;
    if (this.ranges.some((range) => range.includes(firstTest, killedBy))) return true;
    const readers = this.change.paths.has(file) ? this.coverage.readersOf(file) : [];
    if (readers.some(({ id, opaque }) => id === killedBy && !opaque)) return true;
    // An earlier test that runs the mutant can leave the killer another state.
    const end = this.ranges.at(-1)?.positionOf(killedBy) ?? 0;
    return positions.some((position) => position < end && this.isAffectedAt(position));
  }

  private outdatesSurvival({ file }: Mutant, { status, method }: Verdict, reach: Reach): boolean {
    const { moment, positions, isShared } = reach;
    if ((moment === "never") === (status === "survived")) return true;
    const ranWholeSuite = method === "whole suite";
    if ((ranWholeSuite || isShared) && this.affectsAnyRun) return true;
    const runsOutsideTests = moment !== "never" && moment !== "test";
    if (runsOutsideTests && !ranWholeSuite) return true;
    if (positions.some((position) => this.isAffectedAt(position))) return true;
    const readers = this.coverage.readersOf(file);
    const isRead = readers.length > 0 || this.coverage.use(file).isReadOutsideTests;
    return (isRead && this.change.paths.has(file)) || readers.some(({ id }) => this.tests.has(id));
  }
}

/** Absent if the change can have altered every verdict. */
export function impactOf(change: Change & Evidence): Impact | undefined {
  const code = affectedCode(change);
  const tests = code && affectedTests(change, code);
  return code && tests && new Impact(change, code, tests);
}
