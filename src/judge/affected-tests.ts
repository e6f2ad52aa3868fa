import { basename } from "node:path";
import { groupBy } from "../model/collections.js";
import { functionNameAt } from "../model/structure.js";
import { type Test, testFamily } from "../model/suite.js";
import { type AffectedCode, moduleName } from "./affected-code.js";
import type { Baseline } from "./baseline.js";
import {
  type Change,
  changedFolders,
  regainedTests,
  testFilesOf,
  useOf,
  versionsOf,
} from "./versions.js";

/** pytest's settings are compared by themselves, and no test reads the others unseen. */
const INERT_FILE =
  /^(pyproject\.toml|setup\.cfg|tox\.ini|(GNU)?[Mm]akefile|[Jj]ustfile|Dockerfile.*|.*compose.*\.ya?ml|MANIFEST\.in|\.(editorconfig|dockerignore|readthedocs\.ya?ml)|mkdocs\.ya?ml|.*\.pyi?)$/;

/** A doctest is named after its module, or after something in it with a dot between. */
function isDoctest({ id, file }: Test): boolean {
  const [, name = ""] = testFamily(id).split("::");
  return name.includes(".") || name === moduleName(file);
}

const idsOf = ({ suite }: Baseline) => suite.tests.map(({ id }) => id);

/** Gathers the tests, one cause after another. A step that returns false has found no limit. */
class AffectedTests {
  readonly ids = new Set<string>();
  private readonly versions: Baseline[];

  constructor(
    private readonly change: Change,
    private readonly code: AffectedCode,
  ) {
    this.versions = versionsOf(change);
  }

  private addAt({ suite }: Baseline, positions: number[]): void {
    for (const position of positions) this.ids.add(suite.tests[position]?.id ?? "");
  }

  /** For an effect that can outlast a test. */
  private addFrom({ suite }: Baseline, first = -1): void {
    if (first >= 0) for (const { id } of suite.tests.slice(first)) this.ids.add(id);
  }

  private addWhere(holds: (test: Test) => boolean | undefined): void {
    for (const { suite } of this.versions)
      for (const test of suite.tests) if (holds(test)) this.ids.add(test.id);
  }

  addDataReaders(): boolean {
    const { change, versions } = this;
    const isModule = (path: string) => versions.some(({ modules }) => modules.has(path));
    const data = new Set([...change.paths.keys()].filter((path) => !isModule(path)));
    const testFiles = testFilesOf(change);
    const mayBeReadInC = (path: string) => {
      const isKnown = testFiles.has(path) || versions.some(({ uses }) => uses.has(path));
      return !isKnown && change.paths.get(path) !== "added" && !INERT_FILE.test(basename(path));
    };
    if ([...data].some(mayBeReadInC)) return false;
    for (const place of [...data, ...changedFolders(change)]) {
      for (const version of versions) {
        const { isReadOutsideTests, readers } = useOf(version, place);
        if (isReadOutsideTests) return false;
        // A library may have cached what it read.
        this.addFrom(version, readers[0]);
      }
    }
    if (data.size > 0) this.addWhere(({ file, opaque }) => opaque || data.has(file));
    return true;
  }

  addCodeUsers(): boolean {
    const { functions, files, globalReaders, docstrings } = this.code;
    this.addWhere(({ file }) => globalReaders.has(file));
    this.addWhere((test) => docstrings.has(test.file) && isDoctest(test));
    const paths = [...new Set([...functions.keys(), ...files])];
    return this.versions.every((version) => paths.every((path) => this.addUsersOf(version, path)));
  }

  private addUsersOf(version: Baseline, path: string): boolean {
    const use = useOf(version, path);
    const { structure } = version.modules.get(path) ?? {};
    const nameAt = (line: number | string) => functionNameAt(structure, Number(line));
    const isEdited = (line: number | string) => this.code.functions.get(path)?.has(nameAt(line));
    const isAffected = (line: number | string) => this.code.files.has(path) || isEdited(line);
    if ([...use.atImport, ...use.bytecodeRead].some(isEdited)) return false;
    if ([...use.atExit, ...use.resident].some(isAffected)) return false;
    for (const [line, tests] of [...Object.entries(use.lines), ...Object.entries(use.inspectors)])
      if (isAffected(line)) this.addAt(version, tests);
    for (const line of use.shared.filter(isAffected)) this.addFrom(version, use.lines[line]?.[0]);
    // A function that is read and never run may be compiled, and the result outlasts that test.
    const running = new Set(Object.keys(use.lines).map(nameAt));
    for (const [line, [first]] of Object.entries(use.inspectors))
      if (isEdited(line) && !running.has(nameAt(line))) this.addFrom(version, first);
    return true;
  }

  /** Tests that are new, gone, moved, or reliable again. */
  addSuiteChanges(): void {
    const { before, after } = this.change;
    const [old, current] = [idsOf(before), idsOf(after)];
    const [oldIds, currentIds] = [new Set(old), new Set(current)];
    const isCommon = (id: string) => oldIds.has(id) && currentIds.has(id);
    this.addWhere(({ id }) => !isCommon(id));
    for (const id of regainedTests(this.change)) this.ids.add(id);
    const order = old.filter(isCommon);
    const firstMoved = current.filter(isCommon).find((id, index) => id !== order[index]);
    this.addFrom(after, current.indexOf(firstMoved ?? ""));
  }

  /** Tests that run other lines than they did, in a file that has not changed. */
  addTestsOnOtherLines(): void {
    const { before, after, paths } = this.change;
    const [old, current] = [idsOf(before), idsOf(after)];
    for (const path of new Set([...before.uses.keys(), ...after.uses.keys()])) {
      if (paths.has(path)) continue;
      const [oldLines, lines] = [useOf(before, path).lines, useOf(after, path).lines];
      for (const line of Object.keys({ ...oldLines, ...lines })) {
        const had = oldLines[line]?.map((position) => old[position]) ?? [];
        const has = lines[line]?.map((position) => current[position]) ?? [];
        if (had.length === has.length && had.every((id, index) => id === has[index])) continue;
        for (const [id, runs] of groupBy([...had, ...has], (each) => each))
          if (id && runs.length === 1) this.ids.add(id);
      }
    }
  }

  /** An affected test that now leaves another state affects all the tests after it. */
  addLaterTests(): void {
    const [old, current] = this.versions.map(
      ({ suite }) => new Map(suite.tests.map(({ id, stateChange }) => [id, stateChange])),
    );
    const causes = new Set([...this.ids].filter((id) => old?.get(id) !== current?.get(id)));
    for (const version of this.versions)
      this.addFrom(
        version,
        idsOf(version).findIndex((id) => causes.has(id)),
      );
  }
}

/** The tests, of either version, that may behave otherwise after a change. Absent if all may. */
export function affectedTests(change: Change, code: AffectedCode): Set<string> | undefined {
  const tests = new AffectedTests(change, code);
  if (!tests.addDataReaders() || !tests.addCodeUsers()) return undefined;
  tests.addSuiteChanges();
  tests.addTestsOnOtherLines();
  tests.addLaterTests();
  return tests.ids;
}
