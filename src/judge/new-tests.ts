import type { Mutant, Verdict } from "../model/mutant.js";
import type { Suite } from "../model/suite.js";
import { Sources } from "../store/sources.js";
import type { Store } from "../store/store.js";
import { type Attempt, Controls, Unsteady } from "./controls.js";
import { verdictFrom } from "./judge.js";
import { limitsFor } from "./limits.js";
import { mutatedFile, swapFor } from "./mutation.js";
import type { Pool } from "./pool.js";
import { Coverage } from "./reach.js";

/** The baseline has not timed these tests, so only a very long one counts as hung. */
const UNTIMED_SLOWDOWN = 3;

/**
 * Tries mutants against just the edited test files, new tests first, with no new baseline. A kill
 * found here is proven by its control. Anything else is left for a full judgement.
 */
export async function killWithNewTests(
  pool: Pool,
  store: Store,
  suite: Suite,
  testFiles: string[],
  mutants: readonly Mutant[],
): Promise<Map<Mutant, Verdict>> {
  pool.onlyCollect = testFiles;
  pool.limits = limitsFor(pool.workspace.project, suite, UNTIMED_SLOWDOWN);
  pool.restrictWrites(suite.writes);
  for (const test of [...suite.flaky, ...suite.failing]) pool.skip.add(test);
  const coverage = new Coverage(suite, (path) => store.sources.use(path));
  const sources = new Sources(store.sources);
  const controls = new Controls(pool, suite);
  const last = suite.tests.filter(({ file }) => testFiles.includes(file)).map(({ id }) => id);
  const worker = pool.worker();
  const kills = new Map<Mutant, Verdict>();
  for (const mutant of mutants) {
    const source = sources.get(mutant.file);
    const { moment, inSignature, isOrderSensitive } = coverage.reach(mutant, source);
    const files = mutatedFile(mutant, source);
    if (!files || isOrderSensitive) continue;
    const swap =
      moment === "import" ? undefined : swapFor(mutant, source, worker.copy.root, inSignature);
    const attempt: Attempt = {
      level: swap ? "collected" : "import",
      trial: { onlyCollect: testFiles, last, swap },
    };
    const finding = await controls.attempt(worker, attempt, files).catch((error) => {
      if (!(error instanceof Unsteady)) throw error;
    });
    if (finding?.kind !== "detected" || finding.outcome.timedOut) continue;
    // The next run knows nothing of these tests, so it must judge this mutant again.
    kills.set(mutant, { ...verdictFrom(finding, attempt, true), wholeSuite: true });
  }
  return kills;
}
