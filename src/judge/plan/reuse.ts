// Which stored verdicts still hold after a change. It is pure.
import { isDetected, type JudgedMutant, type Runner, type Verdict } from "../../model/mutant.js";
import type { SourceFile } from "../../model/outline.js";
import type { Baseline } from "../baseline/baseline.js";
import { type Change, type Impact, impactOf } from "./impact.js";
import { Coverage, type Reach } from "./reach.js";

export interface PlanInput extends Omit<Change, "before"> {
  /** Absent if nothing is known of the run that gave the verdicts, or if its set-up was another. */
  before: Baseline | undefined;
  /** The tests that also pass, and run the same code, when the suite runs backwards. */
  selfContained: ReadonlySet<string>;
  /** Mutants of the project as it is now, with the verdicts that they had. */
  mutants: readonly JudgedMutant[];
  sourceOf(path: string): SourceFile;
  runner: Runner;
}

export interface Plan {
  /** Verdicts that the change may have altered, in the scope or not. */
  outdated: JudgedMutant[];
  /** Of those, the survivors whose earlier covering tests are as they were. */
  candidates: JudgedMutant[];
  /** The positions of the tests that those meet besides their covering tests. Absent for all. */
  candidateTests?: number[];
  /** The mutants to judge now. */
  open: JudgedMutant[];
}

/** Whether a stored verdict does not serve a run with this runner. */
export function needsJudging({ verdict }: JudgedMutant, runner: Runner): boolean {
  if (!verdict || verdict.stale) return true;
  return verdict.runner !== "fresh" && verdict.runner !== runner;
}

type Fate = "holds" | "needs the suite" | "outdated";

/** Sets verdicts against the impact of a change. */
class Reuse {
  private readonly ids: string[];
  private readonly positions: Map<string, number>;
  /** The position from which on the tests may find another state. */
  private readonly first: number;
  /** Whether a changed test depends on what earlier ones leave. */
  private readonly readsState: boolean;

  constructor(
    { before, after }: Change,
    private readonly impact: Impact,
    private readonly selfContained: ReadonlySet<string>,
  ) {
    const firstIn = ({ suite }: Baseline) =>
      suite.tests.findIndex(({ id }) => impact.changed.has(id));
    const firsts = [firstIn(before), firstIn(after)].filter((position) => position >= 0);
    this.ids = after.suite.tests.map(({ id }) => id);
    this.positions = new Map(this.ids.map((id, position) => [id, position]));
    this.first = Math.min(...firsts);
    this.readsState = this.ids.some((id) => impact.changed.has(id) && !selfContained.has(id));
  }

  private isChanged(position: number): boolean {
    return this.impact.changed.has(this.ids[position] ?? "");
  }

  /** Whether a test may meet, or leave, state that a changed test has to do with. */
  private isExposed(position: number): boolean {
    const id = this.ids[position] ?? "";
    return (
      this.isChanged(position) || this.impact.neighbours.has(id) || !this.selfContained.has(id)
    );
  }

  /** Survivors have met all the other tests already, unless one of those has changed or gone. */
  get candidateTests(): number[] | undefined {
    const isWanted = (id: string) => this.impact.changed.has(id) || !this.selfContained.has(id);
    return this.impact.onlyAdds
      ? this.ids.flatMap((id, at) => (isWanted(id) ? at : []))
      : undefined;
  }

  fateOf(verdict: Verdict, reach: Reach): Fate {
    const { status, killedBy } = verdict;
    const { moment, positions, isShared, isReadAtImport, readers } = reach;
    const isOrdinary = ["test", "never"].includes(moment) && !isShared && !isReadAtImport;
    const hasChangedTest = this.first < Number.POSITIVE_INFINITY;
    if (!isOrdinary && this.impact.altersImport) return "outdated";
    if (status === "skipped") return moment === "never" ? "holds" : "outdated";
    if (isDetected(status)) {
      const killer = this.positions.get(killedBy ?? "");
      if (killer === undefined)
        return hasChangedTest || this.impact.altersImport ? "outdated" : "holds";
      const run = positions.filter((position) => position <= killer);
      const isDirect = isOrdinary && run.at(-1) === killer;
      const holds = killer < this.first || (isDirect && !run.some((each) => this.isExposed(each)));
      return holds ? "holds" : "outdated";
    }
    if ((moment === "never") === (status === "survived") && !verdict.note) return "outdated";
    if (!hasChangedTest) return "holds";
    if (!isOrdinary || positions.some((each) => this.isChanged(each))) return "outdated";
    const isExposed = positions.some((each) => this.readsState || this.isExposed(each));
    return isExposed || readers.length > 0 ? "needs the suite" : "holds";
  }
}

/** Decides what to judge, from two baselines and the changes between them. */
export function planRun(input: PlanInput): Plan {
  const { before, after, selfContained, sourceOf } = input;
  const impact = before && impactOf({ ...input, before });
  const reuse = impact && new Reuse({ ...input, before }, impact, selfContained);
  const coverage = new Coverage(after.suite, (path) => after.uses.get(path));
  const traced = new Set(after.suite.traced);
  const fateOf = (mutant: JudgedMutant): Fate => {
    const { verdict, file } = mutant;
    if (!verdict || verdict.stale) return "holds";
    if (!reuse || !traced.has(file)) return "outdated";
    const fate = reuse.fateOf(verdict, coverage.reach(mutant, sourceOf(file)));
    return fate === "holds" || verdict.runner === "fast" ? fate : "outdated";
  };
  const fates = new Map(input.mutants.map((mutant) => [mutant, fateOf(mutant)]));
  const isOutdated = (mutant: JudgedMutant) => fates.get(mutant) !== "holds";
  return {
    outdated: input.mutants.filter(isOutdated),
    candidates: input.mutants.filter((mutant) => fates.get(mutant) === "needs the suite"),
    candidateTests: reuse?.candidateTests,
    open: input.mutants.filter(
      (each) => each.inScope && (isOutdated(each) || needsJudging(each, input.runner)),
    ),
  };
}
