import { isIndependent } from "../model/suite.js";
import { type Baseline, describeRun } from "./baseline.js";
import { withCarriedTests } from "./carried-baseline.js";
import { runTraced } from "./green-run.js";
import type { Pool } from "./pool.js";
import type { Update } from "./protocol.js";
import type { Structures } from "./structures.js";
import { affectedBy, type Forecast, forecast } from "./unaffected-tests.js";
import type { Change } from "./versions.js";

function requestFor({ earlier, unaffected }: Forecast): Update {
  const isUnaffected = new Set(unaffected);
  const others = earlier.suite.tests.filter((test) => !isUnaffected.has(test));
  return {
    unaffected: Object.fromEntries(unaffected.map((test) => [test.id, isIndependent(test)])),
    stateChanges: Object.fromEntries(
      others.flatMap(({ id, stateChange }) => (stateChange ? [[id, stateChange]] : [])),
    ),
    wereContained: others.every(({ isContained }) => isContained),
  };
}

/**
 * Brings the last baseline up to date by running only the tests that a change can affect, and those
 * that they may depend on. Absent if the whole suite has to run, as after any failure.
 */
export async function updateBaseline(
  pool: Pool,
  structuresOf: Structures["of"],
  { before, paths }: Omit<Change, "after">,
): Promise<Baseline | undefined> {
  if (before.suite.place !== pool.place) return undefined;
  if (paths.size === 0) return before;
  const { testFiles } = pool.workspace.project.layout;
  const isKnownKind = ([path, kind]: [string, string]) =>
    kind === "edited" ? before.modules.has(path) : kind === "added" && testFiles.includes(path);
  if (![...paths].every(isKnownKind)) return undefined;

  pool.writes = before.suite.writes;
  pool.startOneStream();
  const expected = forecast(before, paths, await structuresOf([...paths.keys()]));
  if (!expected) return undefined;
  const run = await runTraced(pool, { update: requestFor(expected) });
  const { failures, finished, tests } = run.observation;
  const wasRefused = run.outcome.events.some(({ kind }) => kind === "denied");
  if (failures.length > 0 || !finished || wasRefused) return undefined;
  const green = { ...run, flaky: [], failing: [], untraceable: new Set<string>() };
  const partial = await describeRun(pool, green, structuresOf);
  if (partial.suite.place === undefined) return undefined;
  const leftOut = new Set(tests.flatMap(({ id, isLeftOut }) => (isLeftOut ? id : [])));
  if (leftOut.size === 0) return partial;
  const after = withCarriedTests(expected.earlier, partial, leftOut, expected.lineMaps);
  // Only now is it known what the imports and the affected tests have left behind.
  const affected = affectedBy({ before, after, paths });
  return affected && ![...leftOut].some((id) => affected.has(id)) ? after : undefined;
}
