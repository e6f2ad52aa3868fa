import type { Statement, Structure } from "../model/structure.js";

/** How two versions of a Python file differ. */
export interface Edit {
  /** The functions that were added, removed or edited. */
  functions: string[];
  /** The statements at import that were removed or edited, or added where that can matter. */
  statements: Statement[];
  /** Whether any statement differs at all, even by a name that nothing uses. */
  hasImportChange: boolean;
  hasDocstringChange: boolean;
}

/** pytest and Python look these up by themselves. */
const IMPLICIT_NAME = /^(pytest|collect_ignore|set_?up|tear_?down|__|\*$)/i;

export const NO_STRUCTURE: Structure = {
  functions: [],
  statements: [],
  docstrings: "",
  readsDocstrings: false,
  mentions: [],
  imports: [],
};

function onlyIn<T extends { digest: string }>(items: T[], others: T[]): T[] {
  const digests = new Set(others.map(({ digest }) => digest));
  return items.filter(({ digest }) => !digests.has(digest));
}

export interface Usage {
  /** Whether any file mentions a name now. */
  isMentioned(name: string): boolean;
  /** A library reads the file's globals by itself, as Django does with its settings. */
  isReadByLibrary: boolean;
}

export function editBetween(before: Structure, after: Structure, usage: Usage): Edit {
  const isUnused = (statement: Statement, isUsed: (name: string) => boolean) =>
    statement.kind !== "effect" &&
    !(usage.isReadByLibrary && statement.kind === "value") &&
    !statement.binds.some((name) => IMPLICIT_NAME.test(name) || isUsed(name));
  const oldNames = new Set([
    ...before.mentions,
    ...before.statements.flatMap(({ binds }) => binds),
  ]);
  const newNames = new Set(after.statements.flatMap(({ binds }) => binds));
  const [removed, added] = [
    onlyIn(before.statements, after.statements),
    onlyIn(after.statements, before.statements),
  ];
  const kept = (all: Statement[], differing: Statement[]) =>
    all.filter((each) => !differing.includes(each));
  const [keptBefore, keptAfter] = [kept(before.statements, removed), kept(after.statements, added)];
  const isMoved = (others: Statement[]) => (each: Statement, index: number) =>
    each.digest !== others[index]?.digest;
  const moved = [
    ...keptBefore.filter(isMoved(keptAfter)),
    ...keptAfter.filter(isMoved(keptBefore)),
  ];
  const named = ({ functions }: Structure) =>
    functions.map(({ name, digest }) => ({ name, digest: `${name} ${digest}` }));
  return {
    functions: [...onlyIn(named(before), named(after)), ...onlyIn(named(after), named(before))].map(
      ({ name }) => name,
    ),
    statements: [
      ...removed.filter(
        (each) => !isUnused(each, (name) => newNames.has(name) || usage.isMentioned(name)),
      ),
      ...added.filter((each) => !isUnused(each, (name) => oldNames.has(name))),
      ...moved,
    ],
    hasImportChange: removed.length + added.length + moved.length > 0,
    hasDocstringChange: before.docstrings !== after.docstrings,
  };
}
