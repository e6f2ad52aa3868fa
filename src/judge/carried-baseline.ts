// What the last baseline still says of the tests that an edit cannot affect.
import { groupBy, unique } from "../model/collections.js";
import { functionAtLine, type Structure } from "../model/structure.js";
import { type FileUse, type Test, unusedFile } from "../model/suite.js";
import type { Baseline } from "./baseline.js";

/** Where a line is now. Absent if its function's text has changed, or if it lies in none. */
export type LineMap = (line: number) => number | undefined;

export function lineMap(before: Structure, after: Structure): LineMap {
  const byText = groupBy(after.functions, ({ name, text }) => `${name} ${text}`);
  return (line) => {
    const owner = functionAtLine(before, line);
    const [same, other] = (owner?.text && byText.get(`${owner.name} ${owner.text}`)) || [];
    return owner && same && !other ? line - owner.firstLine + same.firstLine : undefined;
  };
}

const inOrder = (...lists: number[][]) => unique(lists.flat()).sort((a, b) => a - b);

/** `fresh`, with what the carried tests used before. `places` gives their positions now. */
function carriedUse(
  old: FileUse,
  fresh: FileUse,
  lineNow: LineMap,
  places: readonly (number | undefined)[],
): FileUse {
  const carried = (tests: number[]) => tests.flatMap((test) => places[test] ?? []);
  const linesOf = (kind: "atExit" | "shared" | "resident") =>
    inOrder(
      old[kind].flatMap((line) => lineNow(line) ?? []),
      fresh[kind],
    );
  const usersOf = (kind: "lines" | "inspectors") => {
    const users = { ...fresh[kind] };
    for (const [oldLine, oldTests] of Object.entries(old[kind])) {
      const [line, tests] = [lineNow(Number(oldLine)), carried(oldTests)];
      if (line !== undefined && tests.length > 0) users[line] = inOrder(tests, users[line] ?? []);
    }
    return users;
  };
  return {
    ...fresh,
    ...{ lines: usersOf("lines"), inspectors: usersOf("inspectors") },
    ...{ atExit: linesOf("atExit"), shared: linesOf("shared"), resident: linesOf("resident") },
    readers: inOrder(carried(old.readers), fresh.readers),
    isReadOutsideTests: old.isReadOutsideTests || fresh.isReadOutsideTests,
  };
}

/** Fills in, from the baseline before it, the tests that a baseline has left out. */
export function withCarriedTests(
  before: Baseline,
  partial: Baseline,
  leftOut: ReadonlySet<string>,
  lineMaps: ReadonlyMap<string, LineMap>,
): Baseline {
  const positions = new Map(partial.suite.tests.map(({ id }, position) => [id, position]));
  const places = before.suite.tests.map(({ id }) =>
    leftOut.has(id) ? positions.get(id) : undefined,
  );
  const oldTests = new Map<string, Test>(before.suite.tests.map((test) => [test.id, test]));
  const uses = new Map(partial.uses);
  for (const [path, old] of before.uses) {
    const lineNow = lineMaps.get(path) ?? ((line) => line);
    uses.set(path, carriedUse(old, uses.get(path) ?? unusedFile(), lineNow, places));
  }
  const both = (kind: "touched" | "variables" | "outsideModules") =>
    unique([...before.suite[kind], ...partial.suite[kind]]).sort();
  const suite = {
    ...partial.suite,
    tests: partial.suite.tests.map(
      (test) => (leftOut.has(test.id) && oldTests.get(test.id)) || test,
    ),
    peakBytes: Math.max(before.suite.peakBytes, partial.suite.peakBytes),
    touched: both("touched"),
    variables: both("variables"),
    outsideModules: both("outsideModules"),
  };
  // A module that only a test imports may not have been loaded this time.
  return { suite, uses, modules: new Map([...before.modules, ...partial.modules]) };
}
