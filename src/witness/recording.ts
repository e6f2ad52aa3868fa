import { z } from "zod";
import type { Coverage } from "../judge/plan/reach.js";
import { groupBy, unique } from "../model/collections.js";
import type { Context } from "../model/context.js";
import { type Test, testFamily } from "../model/suite.js";
import { importName } from "../project/layout.js";
import type { ProjectFiles } from "../project/project.js";
import type { Sources } from "../store/sources.js";
import { withHelper } from "../system/helper.js";
import type { WorkingCopy } from "../workspace/working-copy.js";
import type { Target } from "./target.js";

const MOST_TESTS = { forLine: 16, forFunction: 16, forFile: 40, toVary: 20, farInFile: 4 };
const SLOW_TEST_SECONDS = 2;
const RECORDING_SECONDS = 20;

/** Functions are named as `path:first line`. */
const recordingSchema = z.object({
  /** Scripts, which only the search reads. */
  seeds: z.array(z.unknown()),
  statements: z.record(z.string(), z.string()),
  /** For each function that reached outside its process, what it reached. */
  outside: z.record(z.string(), z.string()),
  /** The functions that did so themselves, and not through another. */
  exits: z.array(z.string()),
  /** Folders that pytest put on the import path. */
  path: z.array(z.string()),
});
export type Recording = z.infer<typeof recordingSchema>;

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

/** The tests whose calls are the best start for these mutants, the nearest first. */
export function testsToRecord(
  coverage: Coverage,
  sources: Sources,
  targets: readonly Target[],
): string[] {
  const nearest = targets.flatMap(({ mutant, owner }) => {
    return [
      ...varied(coverage.reach(mutant, sources.get(mutant.file)).covering, MOST_TESTS.forLine),
      ...varied(owner ? coverage.testsOf(mutant.file, owner) : [], MOST_TESTS.forFunction),
    ];
  });
  const nearby = unique(targets.map(({ mutant }) => mutant.file)).flatMap((file) => {
    const { functions } = sources.get(file).outline;
    const tests = functions.flatMap((each) => coverage.testsOf(file, each));
    return varied(unique(tests), MOST_TESTS.forFile);
  });
  return unique([...nearest, ...nearby].map(({ id }) => id));
}

/** The tests to vary for a mutant, the nearest first. Far ones only lend their fixtures. */
export function testsToVary(coverage: Coverage, sources: Sources, target: Target): string[] {
  const { mutant } = target;
  const near = testsToRecord(coverage, sources, [target]).slice(0, MOST_TESTS.toVary);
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

export function moduleNames({ layout }: ProjectFiles): Record<string, string> {
  return Object.fromEntries(layout.sources.map((path) => [path, importName(layout, path)]));
}

/** Runs tests in a working copy, and notes their calls. Absent if they ended their process. */
export async function record(
  copy: WorkingCopy,
  request: { sources: Record<string, string>; tests: string[] | undefined; arguments: string[] },
  context: Context,
): Promise<Recording | undefined> {
  const options = { ...copy.processOptions(), signal: context.signal };
  try {
    return await withHelper("witness.record", options, (helper) => {
      helper.send({ ...request, seconds: RECORDING_SECONDS });
      return helper.receive(recordingSchema);
    });
  } finally {
    copy.takeEvents();
    copy.restore();
  }
}
