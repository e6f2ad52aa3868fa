import { groupBy } from "../model/collections.js";
import type { Statement, Structure } from "../model/structure.js";

/** How two versions of a Python file differ. */
export interface Edit {
  /** The functions that were added, removed or edited. */
  functions: string[];
  /** The statements at import that differ, less those that only bind a name that nothing uses. */
  statements: Statement[];
  /** Whether any statement differs at all, even by a name that nothing uses. */
  hasImportChange: boolean;
  hasDocstringChange: boolean;
}

/** How other files use the globals of the edited one. */
export interface Usage {
  /** Whether one looked for a name before it was there, as `getattr` with a default does. */
  wasSought(name: string): boolean;
  isStillUsed(name: string): boolean;
  /** A library reads the file's globals by itself, as Django does with its settings. */
  isReadByLibrary: boolean;
}

export const NO_STRUCTURE: Structure = {
  functions: [],
  statements: [],
  docstrings: "",
  readsDocstrings: false,
  mentions: [],
  imports: [],
};

/** Whether pytest or Python looks a global up by itself. */
export function isImplicit(name: string): boolean {
  return /^(pytest_|pytestmark|collect_ignore|set_?up|tear_?down|__|\*$)/i.test(name);
}

export function boundNames(statements: readonly Statement[]): string[] {
  return statements.flatMap(({ binds }) => binds);
}

export function editedFunctions(before: Structure, after: Structure): string[] {
  // Several functions can share a name, and then their order counts.
  const [old, current] = [before, after].map(({ functions }) =>
    groupBy(functions, ({ name }) => name),
  );
  const digests = (functions: Structure["functions"] = []) =>
    functions.map(({ digest }) => digest).join();
  const names = new Set([...before.functions, ...after.functions].map(({ name }) => name));
  return [...names].filter((name) => digests(old?.get(name)) !== digests(current?.get(name)));
}

/** One version's statements: those that the other version has too, and the rest. */
function divide({ statements }: Structure, other: Structure) {
  const digests = new Set(other.statements.map(({ digest }) => digest));
  return {
    common: statements.filter(({ digest }) => digests.has(digest)),
    own: statements.filter(({ digest }) => !digests.has(digest)),
  };
}

function outOfPlace(statements: Statement[], others: Statement[]): Statement[] {
  return statements.filter(({ digest }, index) => digest !== others[index]?.digest);
}

function namesIn({ mentions, statements }: Structure): Set<string> {
  return new Set([...mentions, ...boundNames(statements)]);
}

export function editBetween(before: Structure, after: Structure, usage: Usage): Edit {
  const matters = ({ kind, binds }: Statement, isUsed: (name: string) => boolean) => {
    if (kind === "effect" || (kind === "value" && usage.isReadByLibrary)) return true;
    return binds.some((name) => isImplicit(name) || isUsed(name));
  };
  const [oldNames, newNames] = [namesIn(before), namesIn(after)];
  const [old, current] = [divide(before, after), divide(after, before)];
  const removed = old.own.filter((each) =>
    matters(each, (name) => newNames.has(name) || usage.isStillUsed(name)),
  );
  // A new function that is found by its name shows in the tests that run it. A value does not.
  const added = current.own.filter((each) =>
    matters(each, (name) => oldNames.has(name) || (each.kind === "value" && usage.wasSought(name))),
  );
  const moved = [
    ...outOfPlace(old.common, current.common),
    ...outOfPlace(current.common, old.common),
  ];
  return {
    functions: editedFunctions(before, after),
    statements: [...removed, ...added, ...moved],
    hasImportChange: old.own.length + current.own.length + moved.length > 0,
    hasDocstringChange: before.docstrings !== after.docstrings,
  };
}
