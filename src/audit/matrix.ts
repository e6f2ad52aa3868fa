import { mutatedFiles } from "../judge/execute/mutation.js";
import type { Pool } from "../judge/execute/pool.js";
import type { Coverage } from "../judge/plan/reach.js";
import { unique } from "../model/collections.js";
import type { Mutant } from "../model/mutant.js";
import type { SourceFile } from "../model/outline.js";
import { type Test, testFamily } from "../model/suite.js";
import type { Row } from "./findings.js";
import type { AuditRunner } from "./runner.js";

const placeOf = ({ file, function: name }: Mutant) => `${file}:${name}`;

/** Finds out which test functions kill which mutants. */
export class KillMatrix {
  readonly rows = new Map<Mutant, Row>();
  /** For each test function, the number of mutants that it was run with. */
  readonly tried = new Map<string, number>();
  private readonly unrun = new Map<Mutant, string[]>();
  /** For each function, the tests that get its results without running it, as from a cache. */
  private readonly dependants = new Map<string, Test[]>();
  private readonly tests: Test[];
  private readonly opaque: Test[];
  private readonly positions: Map<Test, number>;

  constructor(
    private readonly pool: Pool,
    private readonly runner: AuditRunner,
    private readonly coverage: Coverage,
    private readonly sources: { get(path: string): SourceFile },
    private readonly audited: ReadonlySet<string>,
  ) {
    this.tests = coverage.suite.tests.filter(({ id }) => !pool.skip.has(id));
    this.opaque = this.tests.filter(({ opaque }) => opaque);
    this.positions = new Map(this.tests.map((test, position) => [test, position]));
  }

  /** The tests that can notice a mutant, in the suite's order. */
  private reaching(mutant: Mutant): Test[] {
    const { moment, covering, isShared } = this.coverage.reach(
      mutant,
      this.sources.get(mutant.file),
    );
    if (isShared || !["test", "never"].includes(moment)) return this.tests;
    const dependants = moment === "test" ? this.dependants.get(placeOf(mutant)) : undefined;
    return unique([...covering, ...this.opaque, ...(dependants ?? [])])
      .filter((test) => this.positions.has(test))
      .sort((a, b) => (this.positions.get(a) ?? 0) - (this.positions.get(b) ?? 0));
  }

  /** Adds the later tests, since one that runs the code may leave its result for them. */
  private withFollowers([first]: Test[]): Test[] {
    return first ? this.tests.slice(this.positions.get(first)) : [];
  }

  private ids(tests: Test[], areAudited: boolean): string[] {
    return tests.flatMap(({ id }) => (this.audited.has(id) === areAudited ? id : []));
  }

  private async fill(stage: string, mutants: Mutant[], testsOf: (mutant: Mutant) => string[]) {
    const queue = mutants.filter((mutant) => testsOf(mutant).length > 0);
    const total = queue.length;
    let done = 0;
    await this.pool.drain(queue, async (worker, mutant) => {
      this.pool.context.onProgress?.({ stage, done: done++, total });
      const [files, tests] = [mutatedFiles([mutant], this.sources), testsOf(mutant)];
      if (!files) return;
      const { failed, unrun } = await this.runner.failures(worker, files, tests);
      const row: Row = this.rows.get(mutant) ?? new Map();
      for (const [test, ending] of failed)
        if (row.get(testFamily(test)) !== "assertion") row.set(testFamily(test), ending);
      const waiting = new Set(unrun);
      for (const test of new Set(tests.filter((each) => !waiting.has(each)).map(testFamily)))
        this.tried.set(test, (this.tried.get(test) ?? 0) + 1);
      this.rows.set(mutant, row);
      this.unrun.set(mutant, unrun);
    });
  }

  /** A hang costs a whole time limit, so the tests after it run only if they have yet to prove themselves. */
  private async fillAfterHangs(): Promise<void> {
    for (;;) {
      const proven = new Set<string>();
      for (const row of this.rows.values())
        for (const [test, ending] of row) if (ending === "assertion") proven.add(test);
      const waiting = (mutant: Mutant) =>
        (this.unrun.get(mutant) ?? []).filter(
          (test) => !proven.has(testFamily(test)) && !this.rows.get(mutant)?.has(testFamily(test)),
        );
      const open = [...this.rows.keys()].filter((mutant) => waiting(mutant).length > 0);
      if (open.length === 0) return;
      await this.fill("Running the tests that a hang held up", open, waiting);
    }
  }

  /** `bodies` remove whole functions. They go first, and show which tests depend on each. */
  async measure(bodies: Mutant[], mutants: Mutant[]): Promise<void> {
    await this.fill("Removing function bodies", bodies, (body) =>
      this.ids(this.withFollowers(this.reaching(body)), true),
    );
    for (const [body, row] of this.rows) {
      const direct = new Set(this.reaching(body).map(({ id }) => testFamily(id)));
      const others = new Set([...row.keys()].filter((test) => !direct.has(test)));
      const tests = others.size > 0 ? this.tests.filter((t) => others.has(testFamily(t.id))) : [];
      this.dependants.set(placeOf(body), tests);
    }
    await this.fill("Trying mutants", mutants, (mutant) => this.ids(this.reaching(mutant), true));
    await this.fillAfterHangs();
    const killed = [...this.rows].flatMap(([mutant, row]) => (row.size > 0 ? mutant : []));
    await this.fill("Comparing with the other tests", killed, (mutant) =>
      this.ids(this.reaching(mutant), false),
    );
  }
}
