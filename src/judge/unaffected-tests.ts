// Tells, before any test has run, which ones a new baseline can leave out. It is pure.
import { basename } from "node:path";
import { groupBy } from "../model/collections.js";
import type { Structure } from "../model/structure.js";
import { type Test, testFamily } from "../model/suite.js";
import { affectedCode } from "./affected-code.js";
import { affectedTests } from "./affected-tests.js";
import type { Baseline } from "./baseline.js";
import { type LineMap, lineMap, withCarriedTests } from "./carried-baseline.js";
import { editedFunctions, NO_STRUCTURE } from "./edits.js";
import { type Change, useOf } from "./versions.js";

export interface Forecast {
  /** The last baseline, with the structures that its files have now. */
  earlier: Baseline;
  lineMaps: Map<string, LineMap>;
  unaffected: Test[];
}

const statementsOf = ({ statements }: Structure) => statements.map(({ digest }) => digest).join();
const namesOf = ({ functions }: Structure) => functions.map(({ name }) => name).join();

/** The tests that a change to one file makes necessary by itself. Absent if that may be any. */
function testsOfFile(
  before: Baseline,
  path: string,
  [old, current]: [Structure, Structure],
  lineNow: LineMap,
): Test[] | undefined {
  const { tests } = before.suite;
  const use = useOf(before, path);
  const own = tests.filter(({ file }) => file === path);
  const isTestFile = (own.length > 0 || old === NO_STRUCTURE) && basename(path) !== "conftest.py";
  const hasSameStatements = statementsOf(old) === statementsOf(current);
  // Any code may find a new function by its name, as it finds a method that overrides another.
  if (!isTestFile && !(hasSameStatements && namesOf(old) === namesOf(current))) return undefined;
  const isLost = (line: number | string) => lineNow(Number(line)) === undefined;
  if ([...use.atExit, ...use.resident].some(isLost)) return undefined;
  const users = [...Object.entries(use.lines), ...Object.entries(use.inspectors)];
  const positions = [...users.flatMap(([line, at]) => (isLost(line) ? at : [])), ...use.readers];
  // A test that was skipped has run no line, and an edit may have been to its marker.
  const edited = new Set(editedFunctions(old, current).map((name) => name.split(".").at(-1)));
  return [
    ...positions.flatMap((position) => tests[position] ?? []),
    ...tests.filter(({ id }) => edited.has(testFamily(id).split("::").at(-1))),
    ...(hasSameStatements ? [] : own),
  ];
}

/**
 * It knows edits to the bodies of functions, to comments and docstrings, and to test files.
 * `structures` has each changed file as it is now. Absent if the whole suite has to run.
 */
export function forecast(
  before: Baseline,
  paths: Change["paths"],
  structures: ReadonlyMap<string, Structure | undefined>,
): Forecast | undefined {
  const modules = new Map(before.modules);
  const lineMaps = new Map<string, LineMap>();
  const needed = new Set<string>();
  for (const [path, kind] of paths) {
    const module = before.modules.get(path);
    const [old, structure] = [
      kind === "added" ? NO_STRUCTURE : module?.structure,
      structures.get(path),
    ];
    if (!old || !structure) return undefined;
    const lineNow = lineMap(old, structure);
    const tests = testsOfFile(before, path, [old, structure], lineNow);
    if (!tests) return undefined;
    for (const { id } of tests) needed.add(id);
    lineMaps.set(path, lineNow);
    if (module) modules.set(path, { ...module, structure });
  }
  const earlier = { ...before, modules };
  const ids = groupBy(before.suite.tests, ({ id }) => id);
  const nothingRun = { ...earlier, uses: new Map() };
  const after = withCarriedTests(earlier, nothingRun, new Set(ids.keys()), lineMaps);
  const edits = new Map([...paths].filter(([, kind]) => kind === "edited"));
  const affected = affectedBy({ before, after, paths: edits });
  if (!affected) return undefined;
  const unaffected = before.suite.tests.filter(
    ({ id, opaque }) => !opaque && !needed.has(id) && !affected.has(id) && !ids.get(id)?.[1],
  );
  return { earlier, lineMaps, unaffected };
}

/** The tests that may behave otherwise after a change. Absent if all may. */
export function affectedBy(change: Change): Set<string> | undefined {
  const code = affectedCode(change);
  return code && affectedTests(change, code);
}
