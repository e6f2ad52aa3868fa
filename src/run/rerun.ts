import { withPool } from "../judge/execute/pool.js";
import type { Mutant } from "../model/mutant.js";
import { readResults } from "../results/results.js";
import type { Session } from "../workspace/session.js";
import { generate, readCatalog } from "./generation.js";
import type { Request } from "./request.js";
import { commit, judge, prepareBaseline } from "./stages.js";
import { checkTypes } from "./type-check.js";

/** Judges these stored mutants against the tests as they are now, and leaves other verdicts alone. */
export async function rejudge(session: Session, mutants: Mutant[], jobs?: number): Promise<void> {
  if (mutants.length === 0) return;
  const { run, mutants: stored } = readResults(session);
  const runner = run.runner === "fresh" ? "fresh" : "fast";
  const request: Request = {
    ...run,
    startedAt: new Date().toISOString(),
    python: session.chosenPython,
  };
  const catalog = await readCatalog(session);
  const mutated = new Set(stored.map(({ file }) => file));
  const files = catalog.files.filter(({ path }) => mutated.has(path));
  const wanted = new Set(mutants.map(({ fingerprint }) => fingerprint));
  const options = { jobs, mayFork: runner === "fast", pytestArgs: run.pytestArgs };
  await withPool(session, options, async (pool) => {
    const generation = generate(session, catalog, files, {
      jobs: pool.jobs,
      operators: run.scope.operators,
      keepsOthers: true,
    });
    const baselines = await prepareBaseline(session, pool, request, {
      files: [],
      during: generation,
      mayReuse: true,
    });
    commit(session, catalog, baselines, request);
    for (const fingerprint of wanted) session.store.candidates.remove(fingerprint);
    const chosen = session.store.mutants.all().filter(({ fingerprint }) => wanted.has(fingerprint));
    await judge(session, pool, baselines.baseline, { ...request, runner }, chosen);
  });
  await checkTypes(session, run.runner, { jobs });
}
