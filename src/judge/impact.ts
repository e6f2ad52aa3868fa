import { basename, dirname } from "node:path";
import { append, groupBy } from "../model/collections.js";
import { functionNameAt, PROCESS_SETTINGS } from "../model/structure.js";
import { type FileUse, unusedFile } from "../model/suite.js";
import type { Baseline } from "./baseline.js";
import { editBetween, NO_STRUCTURE } from "./edits.js";

/** The project at two times. */
export interface Change {
  before: Baseline;
  after: Baseline;
  /** The files that differ and can alter a verdict. */
  paths: ReadonlyMap<string, "added" | "edited" | "removed">;
}

/** What a change can have altered, where that is not everything. */
export interface Impact {
  /** By file, the functions that may now behave otherwise. */
  functions: Map<string, Set<string>>;
  /** Files in which any code may. */
  files: Set<string>;
  /** Tests, of either version, that may. */
  tests: Set<string>;
  /** Whether anything differs in what runs at import. */
  hasImportChange: boolean;
}

/** pytest's settings are compared by themselves, and no test reads the others unseen. */
const INERT_FILE =
  /^(pyproject\.toml|setup\.cfg|tox\.ini|(GNU)?[Mm]akefile|[Jj]ustfile|Dockerfile.*|.*compose.*\.ya?ml|MANIFEST\.in|\.(editorconfig|dockerignore|readthedocs\.ya?ml)|mkdocs\.ya?ml|.*\.pyi?)$/;

const useOf = ({ uses }: Baseline, path: string): FileUse => uses.get(path) ?? unusedFile();
const importKey = (path: string) =>
  basename(path) === "__init__.py" ? basename(dirname(path)) : basename(path, ".py");

/** Works an impact out, one kind of cause after another. Each step is false if all may be altered. */
class Assessment {
  readonly impact: Impact = {
    functions: new Map(),
    files: new Set(),
    tests: new Set(),
    hasImportChange: false,
  };
  private readonly versions: Baseline[];
  private readonly testFiles: Set<string>;
  /** By file, the globals whose definitions or values have changed. */
  private readonly globals = new Map<string, string[]>();

  constructor(private readonly change: Change) {
    this.versions = [change.before, change.after];
    this.testFiles = new Set(
      this.versions.flatMap(({ suite }) => suite.tests.map(({ file }) => file)),
    );
  }

  private addTests({ suite }: Baseline, positions: Iterable<number>): void {
    for (const position of positions) this.impact.tests.add(suite.tests[position]?.id ?? "");
  }

  /** For an effect that can outlast a test. */
  private addTestsFrom({ suite }: Baseline, first: number | undefined): void {
    if (first === undefined || first < 0) return;
    for (const { id } of suite.tests.slice(first)) this.impact.tests.add(id);
  }

  private addTestsIn(path: string): void {
    for (const { suite } of this.versions)
      for (const { id, file } of suite.tests) if (file === path) this.impact.tests.add(id);
  }

  private isModule(path: string): boolean {
    return this.versions.some(({ modules }) => modules.has(path));
  }

  /** A library may have cached what it read, so a file also affects the tests after its reader. */
  dataFiles(): boolean {
    for (const [path, kind] of this.change.paths) {
      const listed = kind === "edited" ? [] : [dirname(path).replace(/^\.$/, "")];
      const places = [...(this.isModule(path) ? [] : [path]), ...listed];
      for (const version of this.versions) {
        const uses = places.map((place) => useOf(version, place));
        if (uses.some(({ isReadOutsideTests }) => isReadOutsideTests)) return false;
        for (const { readers } of uses) this.addTestsFrom(version, readers[0]);
      }
      if (this.isModule(path)) continue;
      // C code may have read it unseen.
      const isKnown = this.testFiles.has(path) || this.versions.some(({ uses }) => uses.has(path));
      if (!isKnown && kind !== "added" && !INERT_FILE.test(basename(path))) return false;
      this.addTestsIn(path);
      for (const { suite } of this.versions)
        for (const { id, opaque } of suite.tests) if (opaque) this.impact.tests.add(id);
      this.impact.hasImportChange ||= kind !== "edited";
    }
    return true;
  }

  code(): boolean {
    const { before, after, paths } = this.change;
    const structures = [...after.modules.values()].flatMap(({ structure }) => structure ?? []);
    const mentioned = new Set(structures.flatMap((each) => [...each.mentions, ...each.imports]));
    for (const path of new Set([...before.modules.keys(), ...after.modules.keys()])) {
      const [old, current] = [before.modules.get(path), after.modules.get(path)];
      if (old && current && !paths.has(path)) continue;
      if ([old, current].some((each) => each && !each.structure)) return false;
      const isPytests = this.testFiles.has(path) || basename(path) === "conftest.py";
      const edit = editBetween(old?.structure ?? NO_STRUCTURE, current?.structure ?? NO_STRUCTURE, {
        // Code that still needs a module that has gone has changed itself, or fails.
        isMentioned: (name) => current !== undefined && mentioned.has(name),
        isReadByLibrary: Boolean((current ?? old)?.isDynamic) && !isPytests,
      });
      if (edit.statements.some(({ kind }) => kind === "effect")) return false;
      this.impact.functions.set(path, new Set(edit.functions));
      this.impact.hasImportChange ||= edit.hasImportChange || !old || !current;
      if (edit.statements.length > 0)
        this.globals.set(
          path,
          edit.statements.flatMap(({ binds }) => binds),
        );
      if (edit.hasDocstringChange && old && current) this.addDocstringReaders(path);
    }
    return true;
  }

  private addDocstringReaders(path: string): void {
    const { after } = this.change;
    // pytest runs the doctests of a source file itself.
    if (!/^test_|_test\.py$/.test(basename(path))) this.addTestsIn(path);
    for (const [reader, { structure }] of after.modules)
      if (structure?.readsDocstrings) this.impact.files.add(reader);
    this.impact.hasImportChange = true;
  }

  /** What an import left in other modules, such as an entry in a registry, shows in their values. */
  values(): boolean {
    const { before, after } = this.change;
    for (const [path, { values }] of this.impact.hasImportChange ? after.modules : []) {
      const old = before.modules.get(path)?.values ?? {};
      const names = Object.keys(path === PROCESS_SETTINGS ? { ...old, ...values } : old);
      const changed = names.filter((name) => old[name] !== values[name]);
      if (changed.length > 0 && path === PROCESS_SETTINGS) return false;
      for (const name of changed.filter((each) => each in values)) append(this.globals, path, name);
    }
    return true;
  }

  /** A changed global can be read by its own file, and by all that import that one. */
  readersOfGlobals(): boolean {
    const modules = this.versions.flatMap((version) => [...version.modules]);
    const importers = new Map<string, string[]>();
    for (const [path, { structure }] of modules)
      for (const name of structure?.imports ?? []) append(importers, name, path);
    const dynamic = new Set(modules.flatMap(([path, { isDynamic }]) => (isDynamic ? path : [])));
    const readers = new Set(this.globals.keys());
    for (const path of readers) {
      const others = importers.get(importKey(path)) ?? [];
      const isReadUnseen = (dynamic.has(path) || others.length === 0) && !this.testFiles.has(path);
      if (isReadUnseen && this.globals.has(path)) return false;
      for (const other of others) readers.add(other);
    }
    const names = new Set([...this.globals.values()].flat());
    const usesName = (mentions: string[] = []) => mentions.some((name) => names.has(name));
    for (const path of readers) {
      const { structure } = this.change.after.modules.get(path) ?? {};
      // It may have handed the value to a library, where no digest sees it.
      const ranAtImport = useOf(this.change.after, path).atImport.some((line) =>
        functionNameAt(structure, line),
      );
      if (ranAtImport && usesName(structure?.mentions)) return false;
      if (structure?.statements.some(({ mentions }) => usesName(mentions))) return false;
      this.impact.files.add(path);
      this.addTestsIn(path);
    }
    return true;
  }

  /** The tests that run changed code. */
  runners(): boolean {
    const { functions, files } = this.impact;
    for (const version of this.versions) {
      for (const path of new Set([...functions.keys(), ...files])) {
        const { lines, atImport, atExit, shared, resident, inspectors } = useOf(version, path);
        const { structure } = version.modules.get(path) ?? {};
        const isEdited = (line: number) =>
          functions.get(path)?.has(functionNameAt(structure, line));
        const isChanged = (line: number) => files.has(path) || isEdited(line);
        if (atImport.some(isEdited) || [...atExit, ...resident].some(isChanged)) return false;
        if (useOf(version, path).bytecodeRead.some(isEdited)) return false;
        for (const [line, tests] of [...Object.entries(lines), ...Object.entries(inspectors)])
          if (isChanged(Number(line))) this.addTests(version, tests);
        for (const line of shared.filter(isChanged)) this.addTestsFrom(version, lines[line]?.[0]);
        // A compiler's output outlasts the test in which it read the function.
        for (const [line, [first]] of Object.entries(inspectors))
          if (isEdited(Number(line)) && !this.isRun(version, path, Number(line)))
            this.addTestsFrom(version, first);
      }
    }
    return true;
  }

  private isRun(version: Baseline, path: string, line: number): boolean {
    const { structure } = version.modules.get(path) ?? {};
    const name = functionNameAt(structure, line);
    const lines = Object.keys(useOf(version, path).lines);
    return lines.some((each) => functionNameAt(structure, Number(each)) === name);
  }

  /** Tests that are new, gone or moved, or that take another path through unchanged code. */
  differingTests(): boolean {
    const { before, after, paths } = this.change;
    const [old = [], current = []] = this.versions.map(({ suite }) =>
      suite.tests.map(({ id }) => id),
    );
    const [oldIds, currentIds] = [new Set(old), new Set(current)];
    const isCommon = (id: string) => oldIds.has(id) && currentIds.has(id);
    for (const id of [...old, ...current]) if (!isCommon(id)) this.impact.tests.add(id);
    const order = old.filter(isCommon);
    const moved = current.filter(isCommon).find((id, index) => id !== order[index]);
    this.addTestsFrom(after, current.indexOf(moved ?? ""));
    for (const path of new Set([...before.uses.keys(), ...after.uses.keys()])) {
      const [was, is] = [useOf(before, path).lines, useOf(after, path).lines];
      for (const line of paths.has(path) ? [] : Object.keys({ ...was, ...is })) {
        const [had, has] = [
          was[line]?.map((at) => old[at]) ?? [],
          is[line]?.map((at) => current[at]) ?? [],
        ];
        if (had.length === has.length && had.every((id, index) => id === has[index])) continue;
        for (const [id, runs] of groupBy([...had, ...has], (each) => each))
          if (id && runs.length === 1) this.impact.tests.add(id);
      }
    }
    return true;
  }

  /** An affected test that now leaves another state affects all the tests after it. */
  laterTests(): boolean {
    const states = this.versions.map(
      ({ suite }) => new Map(suite.tests.map(({ id, stateChange }) => [id, stateChange])),
    );
    const leavesOtherState = ({ id }: { id: string }) =>
      this.impact.tests.has(id) && states[0]?.get(id) !== states[1]?.get(id);
    const firsts = this.versions.map(({ suite }) => suite.tests.findIndex(leavesOtherState));
    for (const [index, version] of this.versions.entries())
      this.addTestsFrom(version, firsts[index]);
    return true;
  }
}

/** Absent if the change can have altered every verdict. */
export function impactOf(change: Change): Impact | undefined {
  const assessment = new Assessment(change);
  const isBounded =
    assessment.dataFiles() &&
    assessment.code() &&
    assessment.values() &&
    assessment.readersOfGlobals() &&
    assessment.runners() &&
    assessment.differingTests() &&
    assessment.laterTests();
  return isBounded ? assessment.impact : undefined;
}
