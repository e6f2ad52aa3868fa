import { digest } from "../model/digest.js";
import type { Candidate } from "../model/evidence.js";
import type { Mutant, Runner, Verdict } from "../model/mutant.js";
import type { Test } from "../model/suite.js";
import type { Sources } from "../store/sources.js";
import type { Store } from "../store/store.js";
import type { Confirmed } from "./controls.js";
import type { Outcome } from "./outcome.js";
import type { Coverage, Reach } from "./reach.js";
import type { TraceBuilder } from "./trace.js";

export const READS_SOURCE =
  "The test does not run this code; it reads the source, as a linter does.";

/** A run that has decided a mutant. */
export interface Decision {
  outcome: Pick<Confirmed, "failed" | "ending" | "events" | "isIntermittent">;
  runner: Runner;
  trace: TraceBuilder;
  /** The position of the run's first test, if it began at one. */
  from?: number;
  /** Whether it ran only some of the tests. */
  isPartial?: boolean;
}

export function guardNote({ events }: Pick<Outcome, "events">): string | undefined {
  const refused = events.find(({ kind }) => kind === "denied");
  return refused && `The write guard refused a change to ${refused.detail}.`;
}

/** Stores each verdict, with its evidence, as it arrives. */
export class Verdicts {
  readonly decided = new Map<Mutant, Verdict>();
  readonly candidates = new Map<Mutant, Candidate>();
  private readonly storedTraces = new Set<string>();

  constructor(
    private readonly store: Store,
    private readonly coverage: Coverage,
    private readonly sources: Pick<Sources, "get">,
    private readonly onChange: () => void,
  ) {}

  private storeTrace(builder: TraceBuilder): string | undefined {
    const trace = builder.build();
    const id = trace && digest(trace);
    if (id && !this.storedTraces.has(id)) this.store.traces.write(id, trace);
    if (id) this.storedTraces.add(id);
    return id;
  }

  /** Stores all that `work` records at once, which is quicker. */
  together<T>(work: () => T): T {
    return this.store.transaction(work);
  }

  record(mutant: Mutant, verdict: Verdict): void {
    this.candidates.delete(mutant);
    this.decided.set(mutant, verdict);
    this.store.mutants.record(mutant.fingerprint, verdict);
    this.onChange();
  }

  recordRun(mutant: Mutant, reach: Reach, decision: Decision): void {
    const { outcome, runner, trace, from, isPartial } = decision;
    const { failed, ending, isIntermittent } = outcome;
    const isKiller = ({ id, untraced }: Test) => id === failed && !untraced;
    const readsSource =
      ["never", "test"].includes(reach.moment) &&
      this.coverage.readersOf(mutant.file).some(isKiller) &&
      !reach.covering.some(isKiller);
    const notes = [
      guardNote(outcome),
      isIntermittent && "The test does not catch it every time.",
      readsSource && READS_SOURCE,
    ];
    this.record(mutant, {
      status: failed === undefined ? survival(reach) : ending === "timeout" ? "timeout" : "killed",
      runner,
      killedBy: failed || undefined,
      note: notes.filter(Boolean).join(" ") || undefined,
      method: isPartial ? "selected tests" : "whole suite",
      ending,
      firstTest: from === undefined ? undefined : this.coverage.suite.tests[from]?.id,
      traceId: this.storeTrace(trace),
    });
  }

  /** For a mutant that has passed so far. It is stored, so that an interrupted run need not repeat that. */
  addCandidate(mutant: Mutant, candidate: Omit<Candidate, "traceId">, trace: TraceBuilder): void {
    const stored = { ...candidate, traceId: this.storeTrace(trace) };
    this.candidates.set(mutant, stored);
    if (candidate.isContained && !this.coverage.isRead(mutant.file)) {
      this.confirmCandidate(mutant);
      return;
    }
    this.store.candidates.write(mutant.fingerprint, stored);
    this.onChange();
  }

  confirmCandidate(mutant: Mutant): void {
    const { method, note, traceId } = this.candidates.get(mutant) ?? {};
    const status = survival(this.coverage.reach(mutant, this.sources.get(mutant.file)));
    this.record(mutant, { method, note, traceId, status, runner: "fast" });
  }

  withdraw(isAffected: (verdict: Verdict) => boolean): void {
    const affected = [...this.decided].flatMap(([mutant, each]) =>
      isAffected(each) ? mutant : [],
    );
    for (const mutant of affected) this.decided.delete(mutant);
    this.store.mutants.forget(affected);
  }
}

function survival({ moment }: Reach): Verdict["status"] {
  return moment === "never" ? "noCoverage" : "survived";
}
