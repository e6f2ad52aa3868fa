import type { Mutant, Verdict } from "../model/mutant.js";
import type { Test } from "../model/suite.js";
import type { Sources } from "../store/sources.js";
import type { Attempt, Controls, Finding } from "./controls.js";
import { Killers } from "./killers.js";
import { mutatedFile, swapFor } from "./mutation.js";
import type { Pool } from "./pool.js";
import type { Coverage, Reach } from "./reach.js";
import type { Files, Outcome, Worker } from "./worker.js";

/** A suite this quick is simply run whole for a mutant that passes its own tests. */
const QUICK_SUITE_SECONDS = 0.05;
/** Each test function that is tried costs the naming of all its cases. */
const GUESSED_AT_IMPORT = { functions: 4, casesOfEach: 12 };

interface Case {
  worker: Worker;
  mutant: Mutant;
  reach: Reach;
  files: Files;
}

function noteOn({ events }: Outcome, isIntermittent: boolean): string | undefined {
  const refused = events.find(({ kind }) => kind === "denied");
  const notes = [
    refused && `The write guard refused a change to ${refused.detail}.`,
    isIntermittent && "The test does not catch it every time.",
  ];
  return notes.filter(Boolean).join(" ") || undefined;
}

export function verdictFrom(
  finding: Exclude<Finding, { kind: "inconclusive" }>,
  { level, trial }: Attempt,
  isCovered: boolean,
): Verdict {
  const { outcome } = finding;
  const common = {
    runner: level === "process" ? "fresh" : "fast",
    wholeSuite: !trial.tests && !trial.onlyCollect,
  } as const;
  if (finding.kind === "passed")
    return {
      ...common,
      status: isCovered ? "survived" : "noCoverage",
      note: noteOn(outcome, false),
    };
  const status = outcome.timedOut ? "timeout" : "killed";
  return {
    ...common,
    status,
    killedBy: outcome.failed || undefined,
    note: noteOn(outcome, finding.isIntermittent),
  };
}

/** Decides one mutant by the cheapest means that gives plain pytest's answer. */
export class Judge {
  readonly killers = new Killers();
  private readonly isQuickSuite: boolean;
  private readonly lastDependent: number;
  private readonly filesWithDependents: Set<string>;

  constructor(
    private readonly pool: Pool,
    private readonly coverage: Coverage,
    private readonly sources: Sources,
    private readonly controls: Controls,
  ) {
    const { tests } = coverage.suite;
    const total = tests.reduce((sum, { seconds }) => sum + seconds, 0);
    this.isQuickSuite = total < QUICK_SUITE_SECONDS;
    this.lastDependent = tests.findLastIndex(({ needs }) => needs === "suite");
    this.filesWithDependents = new Set(
      tests.filter(({ needs }) => needs === "file").map(({ file }) => file),
    );
  }

  reachOf(mutant: Mutant): Reach {
    return this.coverage.reach(mutant, this.sources.get(mutant.file));
  }

  /** With `withoutShortcut`, this is the `fresh` runner. */
  async decide(worker: Worker, mutant: Mutant, withoutShortcut: boolean): Promise<Verdict> {
    const reach = this.reachOf(mutant);
    const runner = withoutShortcut ? "fresh" : "fast";
    if (reach.moment === "never") {
      const { onlyCoveredLines } = this.pool.workspace.project.mutmutSettings;
      if (onlyCoveredLines)
        return { status: "skipped", runner, note: "mutate_only_covered_lines is set." };
      if (reach.tests.length === 0 && !withoutShortcut) return { status: "noCoverage", runner };
    }
    const files = mutatedFile(mutant, this.sources.get(mutant.file));
    if (!files)
      return { status: "skipped", runner, note: "The file's encoding cannot hold this change." };
    const given = { worker, mutant, reach, files };
    const mayFork = !withoutShortcut && this.pool.level !== "process" && reach.moment !== "exit";
    const verdict =
      (mayFork ? await this.inFork(given) : undefined) ?? (await this.inNewProcess(given));
    if (verdict.killedBy) this.killers.add(mutant, verdict.killedBy);
    return verdict;
  }

  private async inNewProcess({ worker, reach, files }: Case): Promise<Verdict> {
    const attempt: Attempt = { level: "process", trial: {} };
    const finding = await this.controls.attempt(worker, attempt, files);
    if (finding.kind === "inconclusive")
      throw new Error("a run of the whole suite decided nothing");
    return verdictFrom(finding, attempt, reach.moment !== "never");
  }

  /** No verdict means that a fork cannot be trusted with this mutant. */
  private async inFork(given: Case): Promise<Verdict | undefined> {
    const { worker, mutant, reach, files } = given;
    const watchers = this.coverage.watchersOf(mutant.file).map(({ id }) => id);
    for (const attempt of this.attempts(given)) {
      const finding = await this.controls.attempt(worker, attempt, files);
      if (finding.kind === "inconclusive") {
        if (finding.isRefused)
          return this.inFork({ ...given, reach: { ...reach, moment: "import" } });
        continue;
      }
      // A test that reads the source would see line numbers that the loaded code does not have.
      const isMisled =
        attempt.trial.swap &&
        finding.outcome.recheck !== "confirmed" &&
        watchers.includes(finding.outcome.failed ?? "");
      if (finding.outcome.doubt || isMisled) return undefined;
      if (
        finding.kind === "detected" ||
        (await this.provesSurvival(worker, attempt, finding.outcome))
      ) {
        return verdictFrom(finding, attempt, reach.moment !== "never");
      }
    }
    return undefined;
  }

  /** Whether no test that was left out could fail. */
  private async provesSurvival(
    worker: Worker,
    attempt: Attempt,
    outcome: Outcome,
  ): Promise<boolean> {
    const { tests, onlyCollect, compareState } = attempt.trial;
    if (!tests && !onlyCollect) return true;
    if (!compareState || outcome.leftFiles || outcome.state === undefined) return false;
    if (outcome.state === worker.pristineState) return true;
    return (await this.controls.control(worker, attempt)).state === outcome.state;
  }

  /** From the likeliest quick kill to the whole suite in its real order. */
  private *attempts({ worker, mutant, reach }: Case): Generator<Attempt> {
    if (reach.moment === "import" || this.pool.level === "import") {
      const guesses = this.killers.likelyFamilies(mutant).slice(0, GUESSED_AT_IMPORT.functions);
      // Sorted, so that many mutants share one control.
      const tests = guesses
        .flatMap(([, killers]) => killers.slice(0, GUESSED_AT_IMPORT.casesOfEach))
        .sort();
      if (tests.length > 0 && !reach.isOrderSensitive)
        yield { level: "import", trial: { onlyCollect: tests, tests } };
      yield { level: "import", trial: {} };
      return;
    }
    const swap = swapFor(
      mutant,
      this.sources.get(mutant.file),
      worker.copy.root,
      reach.inSignature,
    );
    if (!reach.isOrderSensitive) {
      const compareState =
        !reach.isShared && !this.isQuickSuite && !this.precedesDependent(reach.tests);
      // A shared fixture that an earlier trial set up would not have run this mutant.
      const stay = !reach.isShared;
      yield {
        level: "collected",
        trial: { swap, tests: this.selection(mutant, reach.tests), compareState, stay },
      };
    }
    yield { level: "collected", trial: { swap } };
  }

  private precedesDependent([first]: Test[]): boolean {
    return (
      this.lastDependent >= 0 &&
      first !== undefined &&
      this.coverage.suite.tests.indexOf(first) <= this.lastDependent
    );
  }

  /** A file whose tests depend on each other runs whole and in order. */
  private selection(mutant: Mutant, reaching: Test[]): string[] {
    const files = new Set(
      reaching.map(({ file }) => file).filter((file) => this.filesWithDependents.has(file)),
    );
    const independent = this.killers.order(
      mutant,
      reaching.filter(({ file }) => !files.has(file)),
    );
    if (files.size === 0) return independent;
    return [
      ...independent,
      ...this.coverage.suite.tests.filter(({ file }) => files.has(file)).map(({ id }) => id),
    ];
  }
}
