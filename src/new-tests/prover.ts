import { basename } from "node:path";
import { groupBy, halves, unique } from "../model/collections.js";
import { testFamily } from "../model/suite.js";
import { listed } from "../model/wording.js";
import { type Executed, joined } from "./coverage.js";
import { testsFail } from "./runner.js";
import type { Candidate, Destination, TestFile, TestFileLayout } from "./test-files.js";
import { type RunRequest, rowsProblem, type TestRun, type TestRunner } from "./test-run.js";

/** Working copies fix the order of sets, and the user's pytest does not, so the seeds vary. */
const REPEATS = [{ hashSeed: 1, reverse: true }, { hashSeed: 2 }];
const FINAL_REPEAT = { hashSeed: 3, reverse: true };
/** Existing tests that fail at random could otherwise keep `proveFiles` going for ever. */
const MOST_ROUNDS_WITHOUT_BLAME = 10;
const FLAKY = "It is flaky: it passed, then failed in another order or with other hashes.";

/** A candidate in a file of its own, where its faults cannot hide another candidate's tests. */
export interface Isolated<C> {
  candidate: C;
  path: string;
  text: string;
}

export interface Passed<C> extends Isolated<C> {
  /** What it ran of the measured file. */
  executed: Executed;
}

export interface Refusal<C> {
  candidate: C;
  /** A sentence. Absent when the test simply failed on the code as it is. */
  reason?: string;
  /** What pytest said. */
  output?: string;
  /** It failed in the measured file or ended the process, so the code may be what is wrong. */
  suspectsCode?: boolean;
}

export interface Screened<C> {
  passed: Passed<C>[];
  refused: Refusal<C>[];
}

export interface Proven<C extends Candidate> {
  files: TestFile<C>[];
  /** The run of the whole suite with these files. Absent when there are none. */
  suite?: TestRun;
  refused: Refusal<C>[];
}

export interface ProverOptions {
  /** A source file of which every new test must run a line. */
  measure?: string;
  /** Refuse a test that the project's pytest settings leave out of the suite. */
  mustJoinSuite?: boolean;
}

type Attempt<C extends Candidate> = Proven<C> & { breakage?: Omit<Refusal<C>, "candidate"> };

export const textsOf = (files: readonly { path: string; text: string }[]) =>
  new Map(files.map(({ path, text }) => [path, text]));

/** Whether a test's id, or a file's, belongs to the file at `path`. */
export const isInFile = (id: string, path: string) => id === path || id.startsWith(`${path}::`);

/** What one run shows of one of the candidates in it. */
export function resultIn<C extends Candidate>(
  run: TestRun,
  isolated: Isolated<C>,
): Passed<C> | Refusal<C> {
  const { candidate, path } = isolated;
  const measured = Object.entries(run.measurement?.runs ?? {});
  const executed = joined(measured.flatMap(([id, each]) => (isInFile(id, path) ? each : [])));
  const failure =
    run.failures.find(({ test }) => isInFile(test, path)) ?? run.failures.find(({ test }) => !test);
  const confined = /(?<=^|^PermissionError: )It is confined, and tried .*/m.exec(
    failure?.message ?? "",
  )?.[0];
  if (confined) return { candidate, reason: `${confined} --allow-network lifts that.` };
  if (failure) {
    const output = failure.message.replaceAll(basename(path), basename(candidate.destination.path));
    const endedTheRun = !run.finished && failure.test.includes("::");
    return { candidate, output, suspectsCode: executed.lines.length > 0 || endedTheRun };
  }
  const tests = run.tests.filter(({ file }) => file === path);
  if (tests.length === 0)
    return { candidate, reason: "The test command did not collect it as a test." };
  if (tests.some(({ outcome }) => outcome === "skipped"))
    return { candidate, reason: "It was skipped." };
  return { ...isolated, executed };
}

/**
 * Proves new tests in two steps. `screen` tries candidates, each from a file of its own.
 * `proveFiles` then tries the chosen ones as they will be written, with the project's own tests.
 */
export class Prover {
  /** Existing tests that fail with no new test, each with pytest's message. */
  readonly failing = new Map<string, string>();
  /** What the project does with no new test, and no candidate is blamed for. */
  private readonly usual = {
    refusedWrites: new Set<string>(),
    leavesFiles: false,
    changedTables: [] as string[],
  };
  private readonly imported = new Set<Destination>();

  constructor(
    readonly runner: TestRunner,
    private readonly layout: Pick<TestFileLayout, "layOut">,
    private readonly options: ProverOptions = {},
  ) {}

  /** Runs a test that only imports the module under test. */
  async runImport(destination: Destination, measure?: string): Promise<TestRun> {
    const source = `import ${destination.module}\ndef test_import(): pass`;
    const plan = { destination, candidates: [{ destination, source }] };
    const files = textsOf(await this.layout.layOut([plan], false));
    const run = await this.runner.run({ files, measure });
    for (const path of run.refusedWrites) this.usual.refusedWrites.add(path);
    this.usual.leavesFiles ||= run.leftFiles;
    return run;
  }

  /** Runs the project's own tests, and notes what goes wrong with no new test. */
  async runExisting(): Promise<TestRun> {
    const { measure } = this.options;
    const run = await this.runner.run({ files: new Map(), wholeSuite: true, measure });
    if (run.failures.some(({ test }) => !test) || (measure && !run.measurement))
      throw testsFail(run.failures, "Fix that first (`mutsieve test` shows the failures in full).");
    for (const { test, message } of run.failures) this.failing.set(test, message);
    this.usual.changedTables = unique([...this.usual.changedTables, ...(run.changedTables ?? [])]);
    for (const path of run.refusedWrites) this.usual.refusedWrites.add(path);
    return run;
  }

  private writeProblem({ refusedWrites, leftFiles }: TestRun): string | undefined {
    const paths = unique(refusedWrites).filter((path) => !this.usual.refusedWrites.has(path));
    if (paths.length > 0)
      return `It writes outside its temporary folder, which the write guard refused: ${listed(paths)}.`;
    return leftFiles && !this.usual.leavesFiles ? "It writes files outside tmp_path." : undefined;
  }

  /** Runs candidates in one process. One that spoils the run for the others is singled out. */
  private async runTogether<C extends Candidate>(
    group: Isolated<C>[],
    how: Partial<RunRequest>,
  ): Promise<(Passed<C> | Refusal<C>)[]> {
    if (group.length === 0) return [];
    const run = await this.runner.run({ ...how, files: textsOf(group) });
    for (const { destination } of group.map(({ candidate }) => candidate)) {
      if (!this.writeProblem(run) || this.imported.has(destination)) continue;
      // The project's imports or its fixtures may be what writes.
      this.imported.add(destination);
      await this.runImport(destination);
    }
    const reason = this.writeProblem(run);
    const isSound = run.finished && !reason && run.failures.every(({ test }) => test);
    if (isSound || group.length === 1)
      return group.map((each) =>
        reason ? { candidate: each.candidate, reason } : resultIn(run, each),
      );
    const last = group.find(({ path }) => isInFile(run.lastTest, path));
    if (last && !reason) {
      const others = group.filter((each) => each !== last);
      return [resultIn(run, last), ...(await this.runTogether(others, how))];
    }
    const [first = [], second = []] = halves(group);
    return [...(await this.runTogether(first, how)), ...(await this.runTogether(second, how))];
  }

  /** A candidate passes if it does so three times, in both orders, and writes no stray file. */
  async screen<C extends Candidate>(candidates: C[]): Promise<Screened<C>> {
    if (candidates.length === 0) return { passed: [], refused: [] };
    const { measure } = this.options;
    const plans = candidates.map((candidate, index) => {
      const path = candidate.destination.path.replace(/\.py$/, `_draft${index}.py`);
      return { destination: { ...candidate.destination, path }, candidates: [candidate] };
    });
    const results = new Map<C, Passed<C> | Refusal<C>>();
    const readable: Isolated<C>[] = [];
    for (const { path, text, parts } of await this.layout.layOut(plans, false)) {
      for (const { candidate, problem } of parts) {
        if (problem) results.set(candidate, { candidate, reason: problem });
        else readable.push({ candidate, path, text });
      }
    }
    for (const result of await this.runTogether(readable, { measure })) {
      const { candidate } = result;
      const isIdle = measure && "executed" in result && result.executed.lines.length === 0;
      results.set(
        candidate,
        isIdle ? { candidate, reason: `It runs no line of ${measure}.` } : result,
      );
    }
    const inOrder = () => candidates.flatMap((candidate) => results.get(candidate) ?? []);
    const passed = () => inOrder().filter((result) => "executed" in result);
    for (const repeat of REPEATS) {
      for (const result of await this.runTogether(passed(), repeat)) {
        if ("executed" in result) continue;
        const { candidate, reason = FLAKY, output } = result;
        results.set(candidate, { candidate, reason, output });
      }
    }
    return { passed: passed(), refused: inOrder().filter((result) => !("executed" in result)) };
  }

  /** Lays the candidates out as they would be written, and runs them alone and in the suite. */
  private async attempt<C extends Candidate>(candidates: C[]): Promise<Attempt<C>> {
    const groups = [...groupBy(candidates, ({ destination }) => destination)];
    const plans = groups.map(([destination, candidates]) => ({ destination, candidates }));
    const files = await this.layout.layOut(plans, true);
    let run: TestRun | undefined;
    for (const how of [FINAL_REPEAT, { wholeSuite: true, measure: this.options.measure }]) {
      run = await this.runner.run({ ...how, files: textsOf(files) });
      const refused = failedIn(run, files);
      if (refused.length > 0) return { files, refused };
      const breakage = this.breakageIn(run);
      if (breakage) return { files, refused, breakage };
    }
    const reason = "The project's settings leave it out of the suite.";
    const mustJoin = this.options.mustJoinSuite && !this.runner.isOpaque;
    const refused = files.flatMap(({ path, parts }) =>
      parts
        .filter(({ names }) => mustJoin && !idsOf(run, path, names).length)
        .map(({ candidate }) => ({ candidate, reason })),
    );
    return { files, suite: run, refused };
  }

  /** What went wrong in a run, other than a failure of a new test. */
  private breakageIn(run: TestRun): { reason: string; output?: string } | undefined {
    const failure = run.failures.find(({ test }) => !this.failing.has(test));
    if (failure)
      return { reason: `It makes ${failure.test || "the suite"} fail.`, output: failure.message };
    // The project's own tests may leave files, so only refused writes count here.
    const reason =
      this.writeProblem({ ...run, leftFiles: false }) ?? rowsProblem(run, this.usual.changedTables);
    return reason === undefined ? undefined : { reason };
  }

  /** Finds, by halving, the first candidate that breaks the suite. None, if it breaks without any. */
  private async findBreaker<C extends Candidate>(candidates: C[]): Promise<C[]> {
    const knownFaults = () =>
      this.failing.size + this.usual.refusedWrites.size + this.usual.changedTables.length;
    const before = knownFaults();
    await this.runExisting();
    if (knownFaults() > before) return [];
    let [harmless, harmful] = [0, candidates.length];
    while (harmful - harmless > 1) {
      const middle = Math.floor((harmless + harmful) / 2);
      if ((await this.attempt(candidates.slice(0, middle))).breakage) harmful = middle;
      else harmless = middle;
    }
    return candidates.slice(harmless, harmful);
  }

  /**
   * The files to write: every test in them has passed there, and breaks no existing test. `choose`
   * names the screened candidates to write, and is asked again whenever some are refused.
   */
  async proveFiles<C extends Candidate>(
    choose: (refused: ReadonlySet<C>) => C[],
  ): Promise<Proven<C>> {
    const refused: Refusal<C>[] = [];
    for (let roundsWithoutBlame = 0; ; ) {
      const chosen = choose(new Set(refused.map(({ candidate }) => candidate)));
      if (chosen.length === 0 || roundsWithoutBlame === MOST_ROUNDS_WITHOUT_BLAME) {
        const reason = "The suite kept failing in new ways with these tests in it.";
        refused.push(...chosen.map((candidate) => ({ candidate, reason })));
        return { files: [], refused };
      }
      const { breakage, ...attempt } = await this.attempt(chosen);
      if (!breakage && attempt.refused.length === 0) return { ...attempt, refused };
      const breakers = breakage ? await this.findBreaker(chosen) : [];
      if (breakage && breakers.length === 0) roundsWithoutBlame++;
      refused.push(
        ...attempt.refused,
        ...breakers.map((candidate) => ({ candidate, ...breakage })),
      );
    }
  }
}

/** The ids of the named tests of a file. They start at pytest's rootdir, which may not be ours. */
function idsOf(run: TestRun | undefined, path: string, names: string[]): string[] {
  const isNamed = (id: string) => names.includes(testFamily(id).replace(/^.*?::/, ""));
  return (run?.tests ?? []).flatMap(({ id, file }) => (file === path && isNamed(id) ? id : []));
}

function failedIn<C extends Candidate>(run: TestRun, files: TestFile<C>[]): Refusal<C>[] {
  return files.flatMap(({ path, parts }) =>
    parts.flatMap(({ candidate, names, problem }): Refusal<C>[] => {
      if (problem) return [{ candidate, reason: problem }];
      const ids = idsOf(run, path, names);
      const output = run.failures.find(({ test }) => ids.includes(test))?.message;
      const reason = "It fails beside other tests.";
      return output === undefined ? [] : [{ candidate, reason, output }];
    }),
  );
}
