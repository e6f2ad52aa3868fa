// Which tests a change can affect. It is pure. docs/verdicts.md has the rules as a table.
import { basename } from "node:path";
import { append } from "../../model/collections.js";
import type { Unit } from "../../model/structure.js";
import { type FileUse, folderOf, testFamily, unusedFile } from "../../model/suite.js";
import type { Baseline } from "../baseline/baseline.js";
import { type Edit, editBetween, ImportGraph, moduleName, NO_STRUCTURE } from "./edits.js";

/** The project at two times. */
export interface Change {
  before: Baseline;
  after: Baseline;
  /** The files that differ. */
  paths: ReadonlyMap<string, "added" | "edited" | "removed">;
}

export interface Impact {
  /** Tests that are new or gone, or may run changed code. */
  changed: Set<string>;
  /** Tests that use a file in which a changed test may leave state for them, or find theirs. */
  neighbours: Set<string>;
  /** Whether anything may go otherwise before the first test, apart from new tests being made. */
  altersImport: boolean;
  /** Whether every changed test is new. */
  onlyAdds: boolean;
}

type Run = Pick<Baseline, "uses"> & { suite: { tests: readonly { id: string }[] } };

const useOf = ({ uses }: Run, path: string): FileUse => uses.get(path) ?? unusedFile();
const idsOf = ({ suite }: Run) => suite.tests.map(({ id }) => id);
const isConftest = (path: string) => basename(path) === "conftest.py";
/** pytest and Python look these up by themselves. */
const isImplicit = ({ name }: Unit) => /^(pytest_|set_?up|tear_?down|__)/i.test(name);

/** The tests that run other lines in one run than in another, outside the `ignored` files. */
export function testsThatDiffer(one: Run, other: Run, ignored: ReadonlySet<string> = new Set()) {
  const [ids, otherIds, found] = [idsOf(one), idsOf(other), new Set<string>()];
  for (const path of new Set([...one.uses.keys(), ...other.uses.keys()])) {
    if (ignored.has(path)) continue;
    const [use, otherUse] = [useOf(one, path), useOf(other, path)];
    // A shared fixture runs in whichever test needs it first.
    const shared = new Set([...use.shared, ...otherUse.shared]);
    for (const line of Object.keys({ ...use.lines, ...otherUse.lines })) {
      if (shared.has(Number(line))) continue;
      const only = new Set(use.lines[line]?.map((position) => ids[position] ?? ""));
      for (const id of otherUse.lines[line]?.map((position) => otherIds[position] ?? "") ?? [])
        if (!only.delete(id)) found.add(id);
      for (const id of only) found.add(id);
    }
  }
  return found;
}

/** Gathers an impact, one file after another. A method that returns false has found no limit to it. */
class Assessment {
  readonly changed = new Set<string>();
  altersImport = false;
  /** The files in which changed test code may leave state. */
  private readonly touched = new Set<string>();
  private readonly versions: Baseline[];
  private readonly graph: ImportGraph;
  private readonly users = new Map<string, string[]>();
  private readonly testsIn = new Map<string, string[]>();

  constructor(private readonly change: Change) {
    this.versions = [change.before, change.after];
    this.graph = new ImportGraph(this.versions.flatMap(({ modules }) => [...modules]));
    for (const { suite } of this.versions)
      for (const { file, id } of suite.tests) append(this.testsIn, file, id);
  }

  /** The tests that lie in a file, or run any of its code. */
  private usersOf(path: string): string[] {
    const known = this.users.get(path);
    if (known) return known;
    const runners = this.versions.flatMap((version) => {
      const { lines, inspectors } = useOf(version, path);
      const positions = new Set([...Object.values(lines), ...Object.values(inspectors)].flat());
      return [...positions].map((position) => version.suite.tests[position]?.id ?? "");
    });
    const users = [...runners, ...(this.testsIn.get(path) ?? [])];
    this.users.set(path, users);
    return users;
  }

  private add(tests: Iterable<string>): true {
    for (const id of tests) this.changed.add(id);
    return true;
  }

  addFile(path: string): boolean {
    const [old, current] = this.versions.map(({ modules }) => modules.get(path));
    if ([old, current].some((module) => module && !module.structure)) return false;
    const edit = editBetween(old?.structure ?? NO_STRUCTURE, current?.structure ?? NO_STRUCTURE);
    const units = [...edit.removed, ...edit.added];
    if (units.length === 0 && !edit.isReordered) return true;
    if (units.some(({ kind }) => kind === "effect") || !this.addFunctions(path, edit)) return false;
    if (this.testsIn.has(path) && path.match(/(^|\/)(test[^/]*|[^/]*_test)\.py$/))
      return this.addTestFile(path, edit);
    this.altersImport = true;
    if (edit.isReordered || edit.added.some(isImplicit)) return false;
    const statements = ({ kind }: Unit) => kind !== "function";
    // A new fixture shows in the tests that run it.
    if (isConftest(path))
      return !edit.removed.some(statements) && edit.added.every(({ kind }) => kind !== "value");
    if (units.some(({ kind }) => kind === "decorated")) return false;
    const dependents = this.graph.dependentsOf(path);
    const changesValue =
      edit.removed.some(statements) || units.some(({ kind }) => kind === "value");
    if (changesValue && dependents.some((each) => this.mayHandOn(each))) return false;
    // Code that no test runs may still be reached by a mutant, from any file that imports it.
    return this.add(dependents.flatMap((each) => this.usersOf(each)));
  }

  /** Whether a library may get a value from this file, and keep it where no import shows. */
  private mayHandOn(path: string): boolean {
    return this.versions.some((version) => {
      const { structure = NO_STRUCTURE, isDynamic } = version.modules.get(path) ?? {};
      const { atImport, shared } = useOf(version, path);
      const kinds = new Set(structure.units.map(({ kind }) => kind));
      const isTestFile = this.testsIn.has(path);
      const isSeen = !isTestFile && (isDynamic || kinds.has("decorated"));
      return isSeen || kinds.has("effect") || atImport.length + shared.length > 0;
    });
  }

  /** Adds the tests that run an edited function. */
  private addFunctions(path: string, { removed, added }: Edit): boolean {
    const isFunction = ({ kind }: Unit) => kind === "function";
    const names = new Set(added.map(({ name }) => name));
    return this.versions.every((version, index) => {
      const [use, ids] = [useOf(version, path), idsOf(version)];
      return (index === 0 ? removed : added).filter(isFunction).every(({ name, lines }) => {
        const isInside = (line: number | string) =>
          lines[0] <= Number(line) && Number(line) <= lines[1];
        const outsideTests = [use.atImport, use.atExit, use.resident, use.bytecodeRead].flat();
        const users = [...Object.entries(use.lines), ...Object.entries(use.inspectors)];
        const positions = users.flatMap(([line, tests]) => (isInside(line) ? tests : []));
        const first = positions.reduce((a, b) => Math.min(a, b), ids.length);
        this.add(
          use.shared.some(isInside) ? ids.slice(first) : positions.map((at) => ids[at] ?? ""),
        );
        // A mutant may find a function that nothing calls yet in a registry, which no import shows.
        const isUnseen = index === 0 && positions.length === 0 && names.has(name);
        return !outsideTests.some(isInside) && !(isUnseen && !this.testsIn.has(path));
      });
    });
  }

  private addTestFile(path: string, { removed, added, isReordered }: Edit): boolean {
    const tests = this.testsIn.get(path) ?? [];
    const nameOf = (id: string) => testFamily(id).split("::").slice(1).join(".");
    const testNames = new Set(tests.map(nameOf));
    const isTest = ({ name }: Unit) => testNames.has(name);
    const oldNames = new Set(
      this.change.before.modules.get(path)?.structure?.units.map(({ name }) => name),
    );
    // A new name, such as a helper's or an import's, shows in the tests that use it.
    const isNew = (unit: Unit) =>
      /[^.]$/.test(unit.name) && unit.kind !== "value" && !oldNames.has(unit.name);
    const own = new Set([...removed, ...added].filter(isTest).map(({ name }) => name));
    this.add(tests.filter((id) => own.has(nameOf(id))));
    const altersHeader = removed.some(({ kind }) => kind !== "function");
    this.altersImport ||= altersHeader;
    for (const each of [path, ...this.graph.importedBy(path)]) this.touched.add(each);
    const isLocal =
      !isReordered && removed.every(isTest) && added.every((each) => isTest(each) || isNew(each));
    // A class in another file may inherit a test, with its parameters and marks.
    const affected = this.graph
      .dependentsOf(path)
      .filter((each) => !isLocal || (altersHeader && each !== path));
    return this.add(affected.flatMap((each) => this.usersOf(each)));
  }

  /** Adds the tests that are new, gone, moved, left out, or on other lines than they were. */
  addSuiteChanges(): void {
    const { before, after, paths } = this.change;
    const [old, current] = [idsOf(before), idsOf(after)];
    const differing = (one: string[], other: string[]) => {
      const [inOne, inOther] = [new Set(one), new Set(other)];
      return [...one, ...other].filter((id) => inOne.has(id) !== inOther.has(id));
    };
    const leftOut = ({ suite }: Baseline) => [...suite.flaky, ...suite.failing];
    const uncommon = new Set(differing(old, current));
    const order = old.filter((id) => !uncommon.has(id));
    const common = current.filter((id) => !uncommon.has(id));
    const moved = common.findIndex((id, index) => id !== order[index]);
    this.add([...uncommon, ...(moved < 0 ? [] : common.slice(moved))]);
    this.add(differing(leftOut(before), leftOut(after)));
    this.add(testsThatDiffer(before, after, new Set(paths.keys())));
    // Another program may read any file.
    if (paths.size > 0) this.add(after.suite.tests.flatMap(({ id, opaque }) => (opaque ? id : [])));
  }

  neighbours(): Set<string> {
    const usedByChange = (path: string) => this.usersOf(path).some((id) => this.changed.has(id));
    const paths =
      this.touched.size > 0 ? this.versions.flatMap(({ uses }) => [...uses.keys()]) : [];
    const files = new Set([...this.touched, ...[...new Set(paths)].filter(usedByChange)]);
    return new Set([...files].flatMap((path) => this.usersOf(path)));
  }
}

/** Whether a run has read a file, looked for it, or listed its folder. */
function isInput(path: string, kind: string, { before, after }: Change): boolean {
  const folder = kind === "edited" ? undefined : folderOf(path);
  const isModule = before.modules.has(path) || after.modules.has(path);
  return [before, after].some(
    ({ suite }) =>
      suite.touched.some((each) => each === path || each === folder) ||
      (!isModule && path.endsWith(".py") && suite.imports.includes(moduleName(path))),
  );
}

/** Absent if any test may behave otherwise. */
export function impactOf(change: Change): Impact | undefined {
  const { before, after, paths } = change;
  if (before.suite.libraries !== after.suite.libraries) return undefined;
  if ([...paths].some(([path, kind]) => isInput(path, kind, change))) return undefined;
  const assessment = new Assessment(change);
  const modules = new Set([...before.modules.keys(), ...after.modules.keys()]);
  const differs = (path: string) =>
    paths.has(path) || before.modules.has(path) !== after.modules.has(path);
  if (![...modules].filter(differs).every((path) => assessment.addFile(path))) return undefined;
  assessment.addSuiteChanges();
  const { changed, altersImport } = assessment;
  const onlyAdds = !altersImport && !idsOf(before).some((id) => changed.has(id));
  return { changed, altersImport, onlyAdds, neighbours: assessment.neighbours() };
}
