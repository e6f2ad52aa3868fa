import { mutatedFile, swapFor } from "../judge/mutation.js";
import { type Observed, observe } from "../judge/observation.js";
import type { Pool } from "../judge/pool.js";
import type { Level, Trial } from "../judge/protocol.js";
import type { Coverage } from "../judge/reach.js";
import type { Files } from "../judge/worker.js";
import { groupBy } from "../model/collections.js";
import type { Mutant } from "../model/mutant.js";
import { quotedTail } from "../model/wording.js";
import { newTestPath } from "../project/test-files.js";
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

  async run(wanted: Level, trial: Trial, mutated: Files = new Map()): Promise<Observed> {
    const { pool } = this.bench;
    const worker = pool.worker();
    const texts = this.files.map(({ path, text }): [string, string] => [path, text]);
    if (worker.level !== pool.available(wanted)) {
      // pytest lists its folders before it gets to the point where it is forked.
      if (worker.copy.isHeld) await worker.stop();
      for (const [path, text] of texts) worker.copy.write(path, text);
      await pool.prepare(worker, wanted);
    }
    const needed = pool.available(wanted) === "collected" ? [] : texts;
    return observe(pool, worker, wanted, trial, { files: new Map([...needed, ...mutated]) });
  }

  /** Why a candidate is no good on the original code, if it is not. */
  async problemOf({ path, tests }: Entry): Promise<string | undefined> {
    const forked = await this.run("collected", { tests });
    // Only a new collection tells why a file has no tests, or explains a failure.
    const { observation, outcome } =
      forked.observation.tests.length > 0 && forked.observation.failures.length === 0
        ? forked
        : await this.run("import", { onlyCollect: [path], explain: true });
    const [failure] = observation.failures;
    if (failure) return `It fails on the original code:\n${failureText(failure.message)}`;
    if (!observation.tests.some((test) => test.outcome === "passed"))
      return "pytest ran none of its tests.";
    const strays = outcome.leftFiles || outcome.events.some(({ kind }) => kind === "denied");
    return strays ? "It writes files outside tmp_path." : undefined;
  }

  /** The candidates that fail on a mutant. */
  async killersOf(mutant: Mutant, entries: readonly Entry[]): Promise<Candidate[]> {
    const { sources, coverage, pool } = this.bench;
    const source = sources.get(mutant.file);
    const mutated = mutatedFile(mutant, source);
    if (!mutated || entries.length === 0) return [];
    const reach = coverage?.reach(mutant, source);
    const swap =
      reach && reach.moment !== "import"
        ? swapFor(mutant, source, pool.worker().copy.root, reach.inSignature)
        : undefined;
    const tests = entries.flatMap((entry) => entry.tests);
    const forked = swap && (await this.run("collected", { tests, swap }, mutated));
    const onlyCollect = entries.map(({ path }) => path);
    const { observation } =
      forked && !forked.outcome.refused
        ? forked
        : await this.run("import", { tests, onlyCollect }, mutated);
    const failed = observation.tests.filter(({ outcome }) => outcome === "failed");
    return entries
      .filter(({ path }) => failed.some(({ file }) => file === path))
      .map(({ candidate }) => candidate);
  }
}

function nearestFirst(mutant: Mutant, entries: readonly Entry[]): Entry[] {
  const distance = ({ candidate }: Entry) =>
    candidate.mutant === mutant ? -1 : Math.abs(candidate.mutant.line - mutant.line);
  return entries
    .filter(({ candidate }) => candidate.mutant.file === mutant.file)
    .sort((a, b) => distance(a) - distance(b))
    .slice(0, MOST_RIVALS);
}

/** Runs each candidate alone on the original, and those that pass on the mutants. */
export async function tryCandidates(bench: Bench, candidates: Candidate[]): Promise<Tried> {
  const { pool } = bench;
  const tried: Tried = { kills: new Map(), refusals: new Map() };
  if (candidates.length === 0) return tried;
  const twins = groupBy(candidates, ({ mutant, source }) => `${mutant.file}\n${source}`);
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
    const killers = await trials.killersOf(mutant, nearestFirst(mutant, entries));
    for (const killer of killers) tried.kills.get(killer)?.add(mutant);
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
