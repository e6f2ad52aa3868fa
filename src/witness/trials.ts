import { mutatedFile, swapFor } from "../judge/mutation.js";
import { type Observed, observe } from "../judge/observation.js";
import type { Pool } from "../judge/pool.js";
import type { Level, Trial } from "../judge/protocol.js";
import type { Coverage } from "../judge/reach.js";
import type { Files, Outcome } from "../judge/worker.js";
import { groupBy } from "../model/collections.js";
import type { Mutant } from "../model/mutant.js";
import { testFamily } from "../model/suite.js";
import { quotedTail } from "../model/wording.js";
import { newTestPath } from "../new-tests/paths.js";
import type { Sources } from "../store/sources.js";
import { assemble, type TestFile } from "./assembly.js";
import type { Candidate } from "./candidate.js";

/** Each mutant also meets this many of its neighbours' tests, which may make its own needless. */
const MOST_RIVALS = 30;

export interface Bench {
  pool: Pool;
  sources: Sources;
  coverage: Coverage | undefined;
}

export interface Tried {
  /** For each candidate that passes on the original, the mutants that it was seen to fail on. */
  kills: Map<Candidate, Set<Mutant>>;
  refusals: Map<Candidate, string>;
}

/** A candidate in a file of its own, where a fault of its own cannot hide another's tests. */
interface Entry {
  candidate: Candidate;
  path: string;
  tests: string[];
}

/** Several mutants often get the very same test. */
const twinKey = ({ mutant, source }: Candidate) => `${mutant.file}\n${source}`;

export function failureText(message: string): string {
  return quotedTail(message, 12).trim();
}

/** A free path among the tests that already run a source file. */
export function pathFor(
  bench: Bench,
  source: string,
  suffix: string,
  taken: string[] = [],
): string {
  const { coverage, sources, pool } = bench;
  const { functions } = sources.get(source).outline;
  const beside = functions.flatMap((each) => coverage?.testsOf(source, each) ?? []);
  const wish = { source, suffix, taken, beside: [...new Set(beside.map(({ file }) => file))] };
  return newTestPath(pool.workspace.project, wish);
}

/** Runs the tests in some files that exist only in the working copy. */
class Trials {
  constructor(
    private readonly bench: Bench,
    private readonly files: readonly TestFile[],
  ) {
    bench.pool.onlyCollect = files.map(({ path }) => path);
  }

  /** Gets the worker to a level, and returns the files that a trial there must be given. */
  private async filesFor(wanted: Level): Promise<Map<string, string>> {
    const { pool } = this.bench;
    const worker = pool.worker();
    const texts = new Map(this.files.map(({ path, text }) => [path, text]));
    if (worker.level !== pool.available(wanted)) {
      // pytest lists its folders before it gets to the point where it is forked.
      if (worker.copy.isHeld) await worker.stop();
      for (const [path, text] of texts) worker.copy.write(path, text);
      await pool.prepare(worker, wanted);
    }
    return pool.available(wanted) === "collected" ? new Map() : texts;
  }

  private async observe(wanted: Level, trial: Trial): Promise<Observed> {
    const { pool } = this.bench;
    return observe(pool, pool.worker(), wanted, trial, { files: await this.filesFor(wanted) });
  }

  private async run(wanted: Level, trial: Trial, mutated: Files): Promise<Outcome> {
    const { pool } = this.bench;
    const files = new Map([...(await this.filesFor(wanted)), ...mutated]);
    return pool.run(pool.worker(), wanted, trial, { files });
  }

  /** Why a candidate is no good on the original code, if it is not. */
  async problemOf({ path, tests }: Entry): Promise<string | undefined> {
    const forked = await this.observe("collected", { tests });
    // Only a new collection tells why a file has no tests, or explains a failure.
    const { observation, outcome } =
      forked.observation.tests.length > 0 && forked.observation.failures.length === 0
        ? forked
        : await this.observe("import", { onlyCollect: [path], explain: true });
    const [failure] = observation.failures;
    if (failure) return `It fails on the original code:\n${failureText(failure.message)}`;
    if (!observation.tests.some((test) => test.outcome === "passed"))
      return "pytest ran none of its tests.";
    const strays = outcome.leftFiles || outcome.events.some(({ kind }) => kind === "denied");
    return strays ? "It writes files outside tmp_path." : undefined;
  }

  /** The first of the candidates to fail on a mutant. One that hangs does not count. */
  async killerOf(mutant: Mutant, entries: readonly Entry[]): Promise<Candidate | undefined> {
    const { sources, coverage, pool } = this.bench;
    const source = sources.get(mutant.file);
    const mutated = mutatedFile(mutant, source);
    if (!mutated || entries.length === 0) return undefined;
    const reach = coverage?.reach(mutant, source);
    const swap =
      reach && reach.moment !== "import"
        ? swapFor(mutant, source, pool.worker().copy.root, reach.inSignature)
        : undefined;
    const tests = entries.flatMap((entry) => entry.tests);
    const forked = swap && (await this.run("collected", { tests, swap }, mutated));
    const onlyCollect = entries.map(({ path }) => path);
    const { failed, recheck, timedOut } =
      forked && !forked.refused
        ? forked
        : await this.run("import", { tests, onlyCollect }, mutated);
    if (failed === undefined || timedOut || (recheck && recheck !== "confirmed")) return undefined;
    return entries.find((entry) => entry.tests.includes(testFamily(failed)))?.candidate;
  }
}

/** The tests meant for nearby mutants. Those that have killed the most come first. */
function rivalsOf(mutant: Mutant, entries: readonly Entry[], kills: Tried["kills"]): Entry[] {
  const distance = ({ candidate }: Entry) => Math.abs(candidate.mutant.line - mutant.line);
  const strength = ({ candidate }: Entry) => kills.get(candidate)?.size ?? 0;
  return entries
    .filter(({ candidate }) => candidate.mutant.file === mutant.file)
    .sort((a, b) => distance(a) - distance(b))
    .slice(0, MOST_RIVALS)
    .sort((a, b) => strength(b) - strength(a));
}

/** Runs each candidate alone on the original, and those that pass on the mutants. */
export async function tryCandidates(bench: Bench, candidates: Candidate[]): Promise<Tried> {
  const { pool } = bench;
  const tried: Tried = { kills: new Map(), refusals: new Map() };
  if (candidates.length === 0) return tried;
  const twins = groupBy(candidates, twinKey);
  const plans = [...twins.values()].flatMap(([first], index) =>
    first
      ? [{ path: pathFor(bench, first.mutant.file, `trial_${index}`), candidates: [first] }]
      : [],
  );
  const files = await assemble(pool.workspace.project, plans, pool.context);
  const trials = new Trials(
    bench,
    files.filter(({ parts }) => !parts[0]?.problem),
  );
  const entries: Entry[] = [];
  for (const [done, { path, parts }] of files.entries()) {
    pool.context.onProgress?.({ stage: "Trying tests on the original", done, total: files.length });
    for (const { candidate, tests, problem } of parts) {
      const entry = { candidate, path, tests: tests.map((name) => `${path}::${name}`) };
      const fault = problem ?? (await trials.problemOf(entry));
      if (fault) tried.refusals.set(candidate, fault);
      else entries.push(entry);
    }
  }
  for (const { candidate } of entries) tried.kills.set(candidate, new Set());
  const mutants = [...new Set(candidates.map(({ mutant }) => mutant))];
  for (const [done, mutant] of mutants.entries()) {
    pool.context.onProgress?.({
      stage: "Trying tests on the mutants",
      done,
      total: mutants.length,
    });
    const own = entries.filter(({ candidate }) =>
      twins.get(twinKey(candidate))?.some((twin) => twin.mutant === mutant),
    );
    const rivals = rivalsOf(mutant, entries, tried.kills).filter((each) => !own.includes(each));
    for (const group of [own, rivals]) {
      const killer = await trials.killerOf(mutant, group);
      if (killer) tried.kills.get(killer)?.add(mutant);
    }
  }
  for (const group of twins.values()) {
    const [first] = group;
    const fault = first && tried.refusals.get(first);
    for (const each of group) {
      if (first && !tried.kills.get(first)?.has(each.mutant))
        tried.refusals.set(each, fault ?? "It passes on the mutant too.");
    }
  }
  await pool.stop();
  pool.onlyCollect = undefined;
  pool.worker().copy.restore();
  return tried;
}
