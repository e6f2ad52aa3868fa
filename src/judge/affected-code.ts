import { basename, dirname } from "node:path";
import { append } from "../model/collections.js";
import { functionNameAt, PROCESS_SETTINGS, type Structure } from "../model/structure.js";
import type { Baseline } from "./baseline.js";
import { boundNames, type Edit, editBetween, isImplicit, NO_STRUCTURE } from "./edits.js";
import { type Change, testFilesOf, useOf, versionsOf } from "./versions.js";

/** The code that may behave otherwise after a change. */
export interface AffectedCode {
  /** By file, the functions that were added, removed or edited. */
  functions: Map<string, Set<string>>;
  /** Files in which any code may read a global or a docstring that has changed. */
  files: Set<string>;
  /** Of those, the ones that may read a changed global. */
  globalReaders: Set<string>;
  /** Files in which a docstring has changed. */
  docstrings: Set<string>;
  /** Whether anything differs in what runs at import. */
  hasImportChange: boolean;
}

/** By file, the globals whose definitions or values have changed. */
type Globals = Map<string, string[]>;

/** The last part of the name by which a file is imported. */
export function moduleName(path: string): string {
  return basename(path) === "__init__.py" ? basename(dirname(path)) : basename(path, ".py");
}

const isConftest = (path: string) => basename(path) === "conftest.py";

function structuresOf({ modules }: Baseline): Structure[] {
  return [...modules.values()].flatMap(({ structure }) => structure ?? []);
}

/** The names that some files use and do not define themselves. */
function borrowedNames(structures: Structure[]): Set<string> {
  return new Set(
    structures.flatMap(({ mentions, imports, statements }) => {
      const own = new Set(boundNames(statements));
      return [...mentions, ...imports].filter((name) => !own.has(name));
    }),
  );
}

/** Absent if a changed file could not be parsed. */
function editsOf(change: Change, testFiles: Set<string>): Map<string, Edit> | undefined {
  const { before, after, paths } = change;
  const edits = new Map<string, Edit>();
  const [sought, used] = [borrowedNames(structuresOf(before)), borrowedNames(structuresOf(after))];
  for (const path of new Set([...before.modules.keys(), ...after.modules.keys()])) {
    const [old, current] = [before.modules.get(path), after.modules.get(path)];
    if (old && current && !paths.has(path)) continue;
    if ([old, current].some((each) => each && !each.structure)) return undefined;
    const isLoadedByPytest = testFiles.has(path) || isConftest(path);
    const edit = editBetween(old?.structure ?? NO_STRUCTURE, current?.structure ?? NO_STRUCTURE, {
      wasSought: (name) => old !== undefined && !isLoadedByPytest && sought.has(name),
      // Code that still needs a module that has gone has changed itself, or fails.
      isStillUsed: (name) => current !== undefined && used.has(name),
      isReadByLibrary: Boolean((current ?? old)?.isDynamic) && !isLoadedByPytest,
    });
    const isWholeFile = !old || !current;
    edits.set(
      path,
      isWholeFile ? { ...edit, hasImportChange: true, hasDocstringChange: false } : edit,
    );
  }
  return edits;
}

/** What an import left in other modules, such as an entry in a registry, shows in their values. */
function changedValues({ before, after }: Change): Globals {
  const globals: Globals = new Map();
  for (const [path, { values }] of after.modules) {
    const old = before.modules.get(path)?.values ?? {};
    for (const name of Object.keys({ ...old, ...values })) {
      const counts = path === PROCESS_SETTINGS || (name in old && name in values);
      if (counts && old[name] !== values[name]) append(globals, path, name);
    }
  }
  return globals;
}

/** By module name, the files that import it in either version. */
function importersIn(change: Change): Map<string, string[]> {
  const importers = new Map<string, string[]>();
  for (const [path, { structure }] of versionsOf(change).flatMap(({ modules }) => [...modules]))
    for (const name of structure?.imports ?? []) append(importers, name, path);
  return importers;
}

/** Whether a file may have handed one of these globals to a library, where no digest sees it. */
function usesAtImport(version: Baseline, path: string, names: Set<string>): boolean {
  const { structure = NO_STRUCTURE } = version.modules.get(path) ?? {};
  const usesName = ({ mentions }: { mentions: string[] }) =>
    mentions.some((name) => names.has(name));
  const ranFunction = useOf(version, path).atImport.some((line) => functionNameAt(structure, line));
  return (ranFunction && usesName(structure)) || structure.statements.some(usesName);
}

/** The files that define these globals, and all that import them. Absent if any code may read one. */
function readersOf(globals: Globals, change: Change, testFiles: Set<string>) {
  const importers = importersIn(change);
  const isReadUnseen = ([path, names]: [string, string[]]) => {
    if (testFiles.has(path)) return false;
    if (isConftest(path)) return names.some(isImplicit);
    const isDynamic = versionsOf(change).some(({ modules }) => modules.get(path)?.isDynamic);
    return isDynamic || !importers.has(moduleName(path));
  };
  if (globals.has(PROCESS_SETTINGS) || [...globals].some(isReadUnseen)) return undefined;
  const readers = new Set(globals.keys());
  for (const path of readers)
    for (const importer of importers.get(moduleName(path)) ?? []) readers.add(importer);
  const names = new Set([...globals.values()].flat());
  return [...readers].some((path) => usesAtImport(change.after, path, names)) ? undefined : readers;
}

/** Absent if any code may behave otherwise. */
export function affectedCode(change: Change): AffectedCode | undefined {
  const testFiles = testFilesOf(change);
  const edits = editsOf(change, testFiles);
  if (!edits) return undefined;
  const pathsWhere = (holds: (edit: Edit) => boolean) =>
    [...edits].flatMap(([path, edit]) => (holds(edit) ? path : []));
  const hasEffect = ({ statements }: Edit) => statements.some(({ kind }) => kind === "effect");
  if (pathsWhere(hasEffect).length > 0) return undefined;

  const docstrings = new Set(pathsWhere((edit) => edit.hasDocstringChange));
  const hasImportChange =
    docstrings.size > 0 ||
    pathsWhere((edit) => edit.hasImportChange).length > 0 ||
    // An import may check whether a file is there.
    [...change.paths.values()].some((kind) => kind !== "edited");
  // Some values, such as the time, differ in every run. They are compared only when there is cause.
  const globals: Globals = hasImportChange ? changedValues(change) : new Map();
  for (const [path, { statements }] of edits)
    if (statements.length > 0)
      globals.set(path, [...(globals.get(path) ?? []), ...boundNames(statements)]);
  const globalReaders = readersOf(globals, change, testFiles);
  if (!globalReaders) return undefined;

  const files = new Set(globalReaders);
  for (const [path, { structure }] of change.after.modules)
    if (docstrings.size > 0 && structure?.readsDocstrings) files.add(path);
  const functions = new Map([...edits].map(([path, edit]) => [path, new Set(edit.functions)]));
  return { functions, files, globalReaders, docstrings, hasImportChange };
}
