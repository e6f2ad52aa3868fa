import type { Mutant, Runner, Verdict } from "../../model/mutant.js";
import { listed, plural } from "../../model/wording.js";
import type { Store } from "../../store/store.js";
import type { Reach } from "../plan/reach.js";
import type { Step } from "../plan/steps.js";
import { NEW_PROCESS, type Timeline } from "../plan/timeline.js";
import type { Outcome } from "./outcome.js";

export const READS_SOURCE =
  "The test does not run this code; it reads the source, as a linter does.";
export const LEFT_OUT_TEST = "It has not met a test that runs it and fails with no mutant";

const PURPOSE_WORDS: Record<Step["purpose"], string> = {
  covering: "Its covering tests",
  "own place": "That test after all the earlier ones",
  import: "Its covering tests up to that one",
  "every test": "Every test",
  "new tests": "Its covering tests and the new ones",
  suite: "The whole suite",
};

function guardNote({ events }: Pick<Outcome, "events">): string | undefined {
  const refused = events.find(({ kind }) => kind === "denied");
  const what = refused?.detail.startsWith("/")
    ? "write guard refused a change"
    : "guard refused a connection";
  return refused && `The ${what} to ${refused.detail}.`;
}

/** The verdict that a run gives by itself. */
export function verdictOf({ tests, purpose }: Step, outcome: Outcome, runner: Runner): Verdict {
  const { failed, ending } = outcome;
  return {
    status: failed === undefined ? "survived" : ending === "timeout" ? "timeout" : "killed",
    runner,
    killedBy: failed || undefined,
    method: tests && purpose !== "every test" ? "selected tests" : "whole suite",
    ending,
    note: guardNote(outcome),
  };
}

/** One line of a mutant's log. */
function logLine(step: Step, outcome: Outcome, timeline: Timeline): string {
  const { purpose, mutants, start, tests } = step;
  const { failed, ending, error, refused, seconds } = outcome;
  const { files, test } = timeline.goalOf(start);
  const place =
    start === NEW_PROCESS
      ? "in a new process"
      : `from ${files ? `the import of ${files}` : timeline.tests[test]?.id}`;
  const size = tests && tests.length > 1 ? ` (${tests.length})` : "";
  const others = mutants.length > 1 ? ` with ${plural(mutants.length - 1, "other mutant")}` : "";
  const failure = `failed ${failed ? `at ${failed} ` : ""}(${error || ending})`;
  const result = refused ? `not run, as ${refused}` : failed === undefined ? "passed" : failure;
  return `${PURPOSE_WORDS[purpose]}${size}${others}, ${place}: ${result}, ${seconds.toFixed(2)} s`;
}

/** Stores each verdict, with the log of its runs, as it arrives. */
export class Verdicts {
  readonly decided = new Map<Mutant, Verdict>();
  /** Mutants that have passed their covering tests, and wait for the rest. See `Candidate`. */
  readonly candidates = new Map<Mutant, number[] | undefined>();
  private readonly logs = new Map<Mutant, string[]>();
  private readonly guardNotes = new Map<Mutant, string>();

  constructor(
    private readonly store: Store,
    private readonly timeline: Timeline,
    private readonly reachOf: (mutant: Mutant) => Reach,
    private readonly leftOut: ReadonlySet<string>,
    private readonly runner: Runner,
  ) {}

  /** The positions of the tests that earlier survivors have yet to meet. All have the same. */
  get newTests(): number[] {
    return [...this.candidates.values()].find(Boolean) ?? [];
  }

  log(mutants: readonly Mutant[], line: string): void {
    for (const mutant of mutants) this.logs.set(mutant, [...(this.logs.get(mutant) ?? []), line]);
  }

  logRun(step: Step, outcome: Outcome): void {
    this.log(step.mutants, logLine(step, outcome, this.timeline));
    const [[mutant, other], note] = [step.mutants, guardNote(outcome)];
    if (mutant && !other && note) this.guardNotes.set(mutant, note);
  }

  /** Takes up what an earlier run has left for the whole suite. */
  resume(mutants: readonly Mutant[]): void {
    const earlier = this.store.candidates.all();
    for (const mutant of mutants) {
      const { log, note, tests } = earlier.get(mutant.fingerprint) ?? {};
      if (!log || this.decided.has(mutant)) continue;
      this.candidates.set(mutant, tests);
      this.logs.set(mutant, log);
      if (note) this.guardNotes.set(mutant, note);
    }
  }

  addCandidate(mutant: Mutant): void {
    this.candidates.set(mutant, undefined);
    const [log = [], note] = [this.logs.get(mutant), this.guardNotes.get(mutant)];
    this.store.candidates.write(mutant.fingerprint, { log, note });
  }

  record(mutant: Mutant, verdict: Verdict): void {
    if (this.candidates.delete(mutant)) this.store.candidates.remove(mutant.fingerprint);
    this.decided.set(mutant, verdict);
    this.store.mutants.record(mutant.fingerprint, verdict, this.logs.get(mutant));
    this.logs.delete(mutant);
  }

  /** Gives each mutant of a step the verdict of its run. */
  recordRun(step: Step, outcome: Outcome, isIntermittent = false): void {
    const verdict = verdictOf(step, outcome, this.runner);
    this.store.transaction(() => {
      for (const mutant of step.mutants) {
        const reach = this.reachOf(mutant);
        const own = outcome.failed === undefined ? this.survival(reach) : {};
        const notes = [
          this.guardNotes.get(mutant),
          isIntermittent && "The test does not catch it every time.",
          outcome.failed && this.isOnlyRead(reach, outcome.failed) && READS_SOURCE,
          own.note,
        ];
        const note = notes.filter(Boolean).join(" ") || undefined;
        this.record(mutant, { ...verdict, ...own, note });
      }
    });
  }

  private survival({ moment, covering }: Reach): Partial<Verdict> {
    const missed = covering.flatMap(({ id }) => (this.leftOut.has(id) ? id : []));
    const isUnrun = moment === "never" || (moment === "test" && missed.length === covering.length);
    return {
      status: isUnrun ? "noCoverage" : "survived",
      note: missed.length > 0 ? `${LEFT_OUT_TEST}: ${listed(missed, 3)}.` : undefined,
    };
  }

  private isOnlyRead({ moment, covering, readers }: Reach, killer: string): boolean {
    const position = this.timeline.positionOf(killer) ?? -1;
    return (
      ["never", "test"].includes(moment) &&
      readers.includes(position) &&
      !this.timeline.tests[position]?.untraced &&
      !covering.some(({ id }) => id === killer)
    );
  }

  withdraw(isAffected: (verdict: Verdict, mutant: Mutant) => boolean): void {
    const affected = [...this.decided].flatMap(([mutant, each]) =>
      isAffected(each, mutant) ? mutant : [],
    );
    for (const mutant of affected) this.decided.delete(mutant);
    this.store.mutants.forget(affected);
  }
}
