import { groupBy, unique } from "../model/collections.js";
import type { Context } from "../model/context.js";
import type { Mutant } from "../model/mutant.js";
import { quotedTail } from "../model/wording.js";
import { cover } from "./cover.js";
import { type Isolated, isInFile, type Prover, type Refusal, resultIn, textsOf } from "./prover.js";
import { testsFail } from "./runner.js";
import type { Candidate, Destination } from "./test-files.js";
import type { RunRequest } from "./test-run.js";

/** A mutant meets this many tests in one run. One written for a neighbour may replace its own. */
const TESTS_IN_A_RUN = 30;

/** A test that is meant to kill a survivor. */
export interface KillProposal {
  mutant: Mutant;
  origin: "witness" | "model";
  /** A whole Python module. */
  source: string;
  /** The test file whose fixtures it uses. It is written next to that. */
  beside?: string;
}

export interface KillingFile {
  path: string;
  text: string;
  /** For an existing file: what changes in it. */
  diff?: string;
  tests: { name: string; origin: KillProposal["origin"]; kills: Mutant[] }[];
}

/** Several mutants often get the very same test, which is then tried once for all of them. */
interface SharedTest extends Candidate, KillProposal {
  proposals: KillProposal[];
}

export interface MutantFiles {
  /** The new file for a mutant's test. Tests for one file get the same object. */
  destinationOf(mutant: Mutant, beside?: string): Destination;
  /** `undefined` if the file's encoding cannot hold the change. */
  mutatedFile(mutant: Mutant): RunRequest["mutated"];
}

const byLine = (a: KillProposal, b: KillProposal) => a.mutant.line - b.mutant.line;

/** Takes proposals from any source, and keeps few that pass on the original and kill the most. */
export class KillingTests {
  /** Why each proposal was not kept, oldest first. */
  readonly refusals = new Map<KillProposal, string>();
  private readonly kills = new Map<SharedTest, Set<Mutant>>();
  private readonly progress = { stage: "Trying tests on the mutants", done: 0, total: 0 };

  constructor(
    private readonly prover: Prover,
    private readonly files: MutantFiles,
    private readonly context: Context,
  ) {}

  isKilled(mutant: Mutant): boolean {
    return [...this.kills.values()].some((killed) => killed.has(mutant));
  }

  private refuse({ candidate, reason, output }: Refusal<SharedTest>): void {
    const lines = [reason ?? "It fails on the original code:", quotedTail(output ?? "", 12).trim()];
    for (const proposal of candidate.proposals)
      this.refusals.set(proposal, lines.join("\n").trim());
  }

  /** Runs proposals on the original, and those that pass on the mutants. */
  async add(proposals: KillProposal[]): Promise<void> {
    const same = groupBy(
      proposals,
      ({ mutant, source, beside }) => `${beside ?? mutant.file}\n${source}`,
    );
    let waiting = [...same.values()].flatMap((proposals): SharedTest[] =>
      proposals.slice(0, 1).map((first) => {
        return {
          ...first,
          proposals,
          destination: this.files.destinationOf(first.mutant, first.beside),
        };
      }),
    );
    Object.assign(this.progress, { done: 0, total: proposals.length });
    while (waiting.length > 0) {
      this.context.onProgress?.({ stage: "Trying tests on the original" });
      const { passed, refused } = await this.prover.screen(waiting.sort(byLine));
      for (const inFile of groupBy(passed, ({ candidate }) => candidate.destination).values()) {
        const size = this.prover.runner.isOpaque ? 1 : TESTS_IN_A_RUN;
        for (let start = 0; start < inFile.length; start += size)
          await this.tryOnMutants(inFile.slice(start, start + size));
      }
      // A test may have failed through state that another left, so it is tried without those.
      const again = refused.filter(({ output }) => output !== undefined && passed.length > 0);
      for (const refusal of refused) if (!again.includes(refusal)) this.refuse(refusal);
      waiting = again.map(({ candidate }) => candidate);
    }
  }

  /** A test kills a mutant if it fails on it, and passes with no mutant: in the same run, and alone. */
  private async tryOnMutants(group: Isolated<SharedTest>[]): Promise<void> {
    const request = { files: textsOf(group), fork: true };
    const control = await this.prover.runner.run(request);
    const passing: Isolated<SharedTest>[] = [];
    for (const each of group) {
      // The first test has just run with none before it.
      const isAlone = each === group[0] || !("executed" in resultIn(control, each));
      const run = isAlone
        ? control
        : await this.prover.runner.run({ ...request, only: [each.path] });
      const result = resultIn(run, each);
      if ("executed" in result) passing.push(each);
      else this.refuse(result);
    }
    for (const { candidate } of passing) this.kills.set(candidate, new Set());
    for (const own of passing) {
      for (const proposal of own.candidate.proposals) {
        this.context.onProgress?.({ ...this.progress, done: this.progress.done++ });
        const failed = await this.failuresOn(proposal.mutant, request, own.path);
        const killers = passing.filter(({ path }) => failed.some((id) => isInFile(id, path)));
        for (const { candidate } of killers) this.kills.get(candidate)?.add(proposal.mutant);
        const doubt = this.prover.runner.isOpaque ? ", or test_command does not run its file" : "";
        if (!killers.includes(own))
          this.refusals.set(proposal, `It passes on the mutant too${doubt}.`);
      }
    }
  }

  /** The tests that fail on a mutant. One that hangs does not count. */
  private async failuresOn(mutant: Mutant, request: RunRequest, own: string): Promise<string[]> {
    const mutated = this.files.mutatedFile(mutant);
    if (!mutated) return [];
    const run = await this.prover.runner.run({ ...request, mutated });
    const failed = run.failures.slice(0, run.timedOut ? -1 : undefined).map(({ test }) => test);
    const hasOwnRun = isInFile(run.lastTest, own) || run.tests.some(({ file }) => file === own);
    if (run.finished || hasOwnRun || request.only) return failed;
    // Another test ended the run before the mutant's own test had its turn.
    return unique([
      ...failed,
      ...(await this.failuresOn(mutant, { ...request, only: [own] }, own)),
    ]);
  }

  /** The files to write. */
  async finish(): Promise<KillingFile[]> {
    this.context.onProgress?.({ stage: "Running the suite with the new tests" });
    let chosen = new Map<SharedTest, Mutant[]>();
    const { files, refused } = await this.prover.proveFiles<SharedTest>((dropped) => {
      chosen = cover(new Map([...this.kills].filter(([test]) => !dropped.has(test))));
      return [...chosen.keys()].sort(byLine);
    });
    const failing = [...this.prover.failing].map(([test, message]) => ({ test, message }));
    if (failing.length > 0) throw testsFail(failing, "Fix that, then run `mutsieve run` again.");
    for (const refusal of refused) this.refuse(refusal);
    return files.map(({ path, text, parts }) => ({
      path,
      text,
      tests: parts.map(({ candidate, names }) => ({
        name: names.join(", "),
        origin: candidate.origin,
        kills: chosen.get(candidate) ?? [],
      })),
    }));
  }
}
