// What a kill matrix says about each test function.
import { z } from "zod";
import { append } from "../model/collections.js";
import type { Ending } from "../model/evidence.js";
import { cover } from "../new-tests/cover.js";

/** The test functions that kill one mutant, and how. */
export type Row = Map<string, Ending>;

const test = z.string().describe("A test function, with all its parameters.");
const kills = z.number().describe("The mutants that it kills.");

export const testFindingsSchema = z.object({
  killNothing: z.array(z.object({ test, tried: z.number().describe("Mutants it was run with.") })),
  onlyCrash: z
    .array(z.object({ test, kills }))
    .describe("Tests that no mutant made fail an assertion."),
  redundant: z
    .array(z.object({ test, kills, coveredBy: z.array(z.string()) }))
    .describe("Without all of these at once, the other tests still make every kill."),
});
export type TestFindings = z.infer<typeof testFindingsSchema>;

/** A crash does not stand in for a failed assertion. */
function standIns(row: Row, test: string, gone: ReadonlySet<string>): string[] {
  const needsAssertion = row.get(test) === "assertion";
  return [...row].flatMap(([other, ending]) =>
    other !== test && !gone.has(other) && (ending === "assertion" || !needsAssertion) ? other : [],
  );
}

/** Drops tests one by one, the weakest and latest first, so that of two twins one stays. */
function redundantTests(candidates: string[], rowsOf: (test: string) => Row[]): Set<string> {
  const gone = new Set<string>();
  const weakestFirst = candidates.toReversed().sort((a, b) => rowsOf(a).length - rowsOf(b).length);
  for (const test of weakestFirst)
    if (rowsOf(test).every((row) => standIns(row, test, gone).length > 0)) gone.add(test);
  return gone;
}

function coveringTests(test: string, rows: Row[], gone: ReadonlySet<string>): string[] {
  const shared = new Map<string, Row[]>();
  for (const row of rows) for (const other of standIns(row, test, gone)) append(shared, other, row);
  return [...cover(new Map([...shared].map(([other, each]) => [other, new Set(each)]))).keys()];
}

/** Puts each audited test in one list at most. `rows` may also name tests that are not audited. */
export function findWeakTests(
  audited: string[],
  rows: Iterable<Row>,
  tried: ReadonlyMap<string, number>,
): TestFindings {
  const byTest = new Map<string, Row[]>();
  for (const row of rows) for (const killer of row.keys()) append(byTest, killer, row);
  const rowsOf = (test: string) => byTest.get(test) ?? [];
  const asserts = (test: string) => rowsOf(test).some((row) => row.get(test) === "assertion");
  const withKills = (test: string) => ({ test, kills: rowsOf(test).length });
  const gone = redundantTests(audited.filter(asserts), rowsOf);
  return {
    killNothing: audited
      .filter((test) => !byTest.has(test))
      .map((test) => ({ test, tried: tried.get(test) ?? 0 })),
    onlyCrash: audited.filter((test) => byTest.has(test) && !asserts(test)).map(withKills),
    redundant: audited
      .filter((test) => gone.has(test))
      .map((test) => ({ ...withKills(test), coveredBy: coveringTests(test, rowsOf(test), gone) })),
  };
}
