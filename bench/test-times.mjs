// How long the tests take that no runner could do without.
import { join } from "node:path";
import { isDetected } from "../dist/model/mutant.js";
import { withResults } from "../dist/results/results.js";
import { JOBS, timed } from "./measure.mjs";

const sum = (numbers) => numbers.reduce((total, each) => total + each, 0);

/** One run of plain pytest. `inTests` leaves its start and its collection out. */
export async function suiteSeconds(root) {
  const pytest = (...flags) =>
    timed([join(root, ".venv/bin/python"), "-m", "pytest", "-q", ...flags], { cwd: root });
  const [{ seconds }, collection] = [await pytest(), await pytest("--collect-only")];
  return { seconds, inTests: Math.max(0, seconds - collection.seconds) };
}

/** By id, the time of the test that killed a mutant, or else of all the tests that run it. */
export function mutantSeconds(root, { inTests }) {
  return withResults({ project: root }, {}, ({ suite, coverage, sources, mutants }) => {
    // The baseline is traced, so its times are scaled to those of plain pytest.
    const scale = inTests / sum(suite.tests.map(({ seconds }) => seconds));
    const times = new Map(suite.tests.map(({ id, seconds }) => [id, scale * seconds]));
    const secondsOf = (mutant) => {
      if (isDetected(mutant.status)) return times.get(mutant.verdict.killedBy) ?? 0;
      const { moment, covering } = coverage.reach(mutant, sources.get(mutant.file));
      return moment === "import" ? inTests : sum(covering.map(({ id }) => times.get(id)));
    };
    return new Map(
      mutants.filter((each) => each.inScope).map((each) => [each.id, secondsOf(each)]),
    );
  });
}

/** The suite once, each killer once and each survivor's tests, under pytest and on all the cores. */
export async function testSeconds(root) {
  const suite = await suiteSeconds(root);
  return suite.seconds + sum([...(await mutantSeconds(root, suite)).values()]) / Number(JOBS);
}
