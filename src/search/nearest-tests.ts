import type { Coverage } from "../judge/plan/reach.js";
import { groupBy, unique } from "../model/collections.js";
import { type Test, testFamily } from "../model/suite.js";
import { isNamesake } from "../results/nearest-test.js";
import type { Target } from "./target.js";

const MOST_TESTS = { forLine: 16, forFunction: 16, toVary: 20, farInFile: 4 };
const SLOW_TEST_SECONDS = 2;

/** Up to `most` tests, taking turns between test functions, as their cases are much alike. */
function varied(tests: readonly Test[], most: number): Test[] {
  const quick = tests.filter(({ seconds }) => seconds < SLOW_TEST_SECONDS);
  const families = groupBy(quick.length > 0 ? quick : tests.slice(0, 1), ({ id }) =>
    testFamily(id),
  );
  return [...families.values()]
    .flatMap((cases) => cases.map((test, turn) => ({ test, turn })))
    .sort((a, b) => a.turn - b.turn)
    .slice(0, most)
    .map(({ test }) => test);
}

/** The tests to vary for a mutant, the nearest first. Far ones only lend their fixtures. */
export function testsToVary(
  coverage: Coverage,
  { mutant, owner, source, reach }: Target,
): string[] {
  const inFile = source.outline.functions.flatMap((each) => coverage.testsOf(mutant.file, each));
  // A module's own tests call it most directly.
  const isOwn = ({ file }: Test) => Number(isNamesake(file, mutant.file));
  const covering = (reach?.covering ?? []).toSorted((a, b) => isOwn(b) - isOwn(a));
  const near = [
    ...varied(covering, MOST_TESTS.forLine),
    ...varied(owner ? coverage.testsOf(mutant.file, owner) : [], MOST_TESTS.forFunction),
    ...varied(unique(inFile), MOST_TESTS.toVary),
  ].map(({ id }) => id);
  const inEachFile = [...groupBy(coverage.suite.tests, ({ file }) => file).values()]
    .flatMap((tests) => varied(tests, MOST_TESTS.farInFile))
    .sort((a, b) => sharedStart(b.file, mutant.file) - sharedStart(a.file, mutant.file));
  const far = inEachFile.map(({ id }) => id);
  const unusable = new Set([...coverage.suite.flaky, ...coverage.suite.failing]);
  return unique([...near, ...far])
    .filter((id) => !unusable.has(id))
    .slice(0, MOST_TESTS.toVary);
}

/** How many folders two paths have in common. */
function sharedStart(one: string, other: string): number {
  const folders = other.split("/");
  return one.split("/").findIndex((name, index) => name !== folders[index]);
}
