import { type Observation, observe } from "../judge/observation.js";
import type { Trial } from "../judge/protocol.js";
import { Worker } from "../judge/worker.js";
import { groupBy } from "../model/collections.js";
import { ExitCode, MutsieveError } from "../model/errors.js";
import type { Mutant } from "../model/mutant.js";
import { testFamily } from "../model/suite.js";
import { assemble, type TestFile } from "./assembly.js";
import type { Candidate } from "./candidate.js";
import { cover } from "./cover.js";
import { type Bench, failureText, pathFor, type Tried, tryCandidates } from "./trials.js";

/** Working copies fix the order of sets. The user's pytest does not. */
const OTHER_HASH_SEEDS = ["1", "2"];

export interface ProvenFile {
  path: string;
  text: string;
  tests: { name: string; origin: Candidate["origin"]; kills: Mutant[] }[];
}

/** Takes candidates from any source, and keeps few that pass on the original and kill the most. */
export class Proof {
  private readonly kills: Tried["kills"] = new Map();
  readonly refusals: Tried["refusals"] = new Map();

  constructor(
    private readonly bench: Bench,
    private readonly pytestArguments: string[],
  ) {}

  async admit(candidates: Candidate[]): Promise<void> {
    const { kills, refusals } = await tryCandidates(this.bench, candidates);
    for (const [candidate, killed] of kills) this.kills.set(candidate, killed);
    for (const [candidate, reason] of refusals) this.refusals.set(candidate, reason);
  }

  isKilled(mutant: Mutant): boolean {
    return [...this.kills.values()].some((killed) => killed.has(mutant));
  }

  private drop(candidate: Candidate, reason: string): void {
    this.kills.delete(candidate);
    this.refusals.set(candidate, reason);
  }

  private write(candidates: Candidate[]): Promise<TestFile[]> {
    const { pool } = this.bench;
    const inOrder = candidates.toSorted((a, b) => a.mutant.line - b.mutant.line);
    const taken: string[] = [];
    const plans = [...groupBy(inOrder, ({ mutant }) => mutant.file)].map(([source, inFile]) => {
      const path = pathFor(this.bench, source, "mutants", taken);
      taken.push(path);
      return { path, candidates: inFile };
    });
    return assemble(pool.workspace.project, plans, pool.context);
  }

  private async run(files: TestFile[], trial: Trial, hashSeed?: string): Promise<Observation> {
    const { pool } = this.bench;
    const usual = pool.worker();
    const worker = hashSeed
      ? new Worker(usual.copy, this.pytestArguments, { PYTHONHASHSEED: hashSeed }, pool.context)
      : usual;
    const options = { files: new Map(files.map(({ path, text }) => [path, text])) };
    return (await observe(pool, worker, "process", { ...trial, explain: true }, options))
      .observation;
  }

  /** Drops the candidates that did not pass. False if there were any. */
  private allPassed(
    files: TestFile[],
    { tests: ran, failures }: Observation,
    where: string,
  ): boolean {
    const size = this.kills.size;
    for (const { path, parts } of files) {
      for (const { candidate, tests, problem } of parts) {
        const own = ran.filter(
          ({ id, file }) =>
            file === path && tests.some((name) => testFamily(id).endsWith(`::${name}`)),
        );
        if (own.length > 0 && own.every(({ outcome }) => outcome !== "failed")) continue;
        const failure = failures.find(({ test }) => own.some(({ id }) => id === test));
        const reason = failure
          ? `It fails ${where}:\n${failureText(failure.message)}`
          : `pytest did not run it ${where}.`;
        this.drop(candidate, problem ?? reason);
      }
    }
    return this.kills.size === size;
  }

  /** Finds, by halving, the first candidate that makes an existing test fail. */
  private async dropDisturber(candidates: Candidate[], broken: string): Promise<void> {
    const [untouched] = (await this.run([], {})).failures;
    if (untouched) {
      throw new MutsieveError(
        `The tests fail with no mutant and no new test: ${untouched.test}\n${failureText(untouched.message)}`,
        "Make them pass, then run `mutsieve run` again.",
        ExitCode.TestsFail,
      );
    }
    let [harmless, harmful] = [0, candidates.length];
    while (harmful - harmless > 1) {
      const middle = Math.floor((harmless + harmful) / 2);
      const { failures } = await this.run(await this.write(candidates.slice(0, middle)), {});
      if (failures.length > 0) harmful = middle;
      else harmless = middle;
    }
    const culprit = candidates[harmful - 1];
    if (culprit) this.drop(culprit, `It makes ${broken || "the suite"} fail.`);
  }

  private async holds(candidates: Candidate[], files: TestFile[]): Promise<boolean> {
    const onlyCollect = files.map(({ path }) => path);
    for (const [index, seed] of OTHER_HASH_SEEDS.entries()) {
      const observed = await this.run(files, { onlyCollect, reverse: index > 0 }, seed);
      if (!this.allPassed(files, observed, "when it is run again")) return false;
    }
    const suite = await this.run(files, {});
    const other = suite.failures.find(
      ({ test }) => !suite.tests.some(({ id, file }) => id === test && onlyCollect.includes(file)),
    );
    if (other) await this.dropDisturber(candidates, other.test);
    return !other && this.allPassed(files, suite, "in the whole suite");
  }

  /** The files to write. Each round that finds a fault drops a candidate, so this ends. */
  async conclude(): Promise<ProvenFile[]> {
    this.bench.pool.context.onProgress?.({ stage: "Running the suite with the new tests" });
    const chosen = cover(this.kills);
    if (chosen.size === 0) return [];
    const files = await this.write([...chosen.keys()]);
    if (!(await this.holds([...chosen.keys()], files))) return this.conclude();
    return files.map(({ path, text, parts }) => ({
      path,
      text,
      tests: parts.map(({ candidate, tests }) => ({
        name: tests.join(", "),
        origin: candidate.origin,
        kills: chosen.get(candidate) ?? [],
      })),
    }));
  }
}
