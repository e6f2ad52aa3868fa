import { append } from "../model/collections.js";
import { isDetected, type JudgedMutant } from "../model/mutant.js";
import {
  type FunctionOutline,
  functionAt,
  qualifiedName,
  type SourceFile,
} from "../model/outline.js";
import type { Test } from "../model/suite.js";
import type { Coverage } from "./reach.js";

/** The sources and their coverage at one time. */
export interface Version {
  files: ReadonlyMap<string, SourceFile>;
  coverage: Coverage;
}

export interface Change {
  before: Version;
  after: Version;
  /** Every changed file that can alter a verdict. */
  paths: string[];
  /** Those of them that hold only tests, and that nothing imports. */
  testFiles: ReadonlySet<string>;
}

type Located = { file: SourceFile; outline: FunctionOutline };

const keyOf = (path: string, name: string) => `${path}::${name}`;

function editedFunctions(old: SourceFile, current: SourceFile): Located[] {
  const missingFrom = (other: SourceFile, file: SourceFile) => {
    const known = new Set(
      other.outline.functions.map((each) => keyOf(each.digest, qualifiedName(each))),
    );
    return file.outline.functions
      .filter((each) => !known.has(keyOf(each.digest, qualifiedName(each))))
      .map((outline) => ({ file, outline }));
  };
  return [...missingFrom(current, old), ...missingFrom(old, current)];
}

/**
 * The edited functions and all that may call them. A mutant can take a branch that no test took,
 * so this goes by the names in the code, not by the calls that were seen.
 */
function withCallers(edited: Located[], files: Iterable<SourceFile>): Set<string> {
  const mentions = new Map<string, Located[]>();
  for (const file of files) {
    for (const outline of file.outline.functions) {
      for (const name of outline.names) append(mentions, name, { file, outline });
    }
  }
  const affected = new Set<string>();
  const queue = [...edited];
  for (const { file, outline } of queue) {
    const key = keyOf(file.path, qualifiedName(outline));
    if (affected.has(key)) continue;
    affected.add(key);
    const isSpecial = /^__.*__$/.test(outline.name);
    const isRegistered =
      file.outline.moduleNames.includes(outline.name) ||
      outline.decorators.some((each) => /regist|dispatch|\(/.test(each));
    const names = isSpecial && outline.className ? [outline.className] : [outline.name];
    // Special methods, dispatch tables and `getattr` call a function without naming it.
    const neighbours = file.outline.functions.filter(
      (each) =>
        isRegistered ||
        (each.className === outline.className && (isSpecial || each.names.includes("getattr"))),
    );
    for (const caller of [
      ...names.flatMap((name) => mentions.get(name) ?? []),
      ...neighbours.map((each) => ({ file, outline: each })),
    ])
      queue.push(caller);
  }
  return affected;
}

/** The tests that a change can affect, or `undefined` if it can affect them all. */
function affectedTests(
  { before, after, paths, testFiles }: Change,
  functions: Set<string>,
): Set<string> | undefined {
  const tests = new Set<string>();
  const add = (found: Test[]) => {
    for (const { id } of found) tests.add(id);
  };
  for (const [{ files, coverage }, other] of [
    [before, after],
    [after, before],
  ] as const) {
    const known = new Set(other.coverage.suite.tests.map(({ id }) => id));
    add(
      coverage.suite.tests.filter(
        ({ id, file }) => testFiles.has(file) || paths.includes(file) || !known.has(id),
      ),
    );
    for (const [path, { outline }] of files) {
      const changed = outline.functions.filter((each) =>
        functions.has(keyOf(path, qualifiedName(each))),
      );
      if (changed.length === 0 && !paths.includes(path)) continue;
      const { atImport, atExit, shared, orderSensitive } = coverage.use(path);
      const outlasting = [...atImport, ...atExit, ...shared, ...orderSensitive].map((line) =>
        functionAt(outline, line),
      );
      if (changed.some((each) => outlasting.includes(each))) return undefined;
      add(coverage.watchersOf(path));
      for (const each of changed) add(coverage.testsOf(path, each));
    }
  }
  return tests;
}

/** The mutants whose verdicts a change may have altered. They are mutants of `change.after`. */
export function affectedMutants(change: Change, mutants: JudgedMutant[]): JudgedMutant[] {
  const { before, after, paths, testFiles } = change;
  const edited: Located[] = [];
  for (const path of paths.filter((each) => !testFiles.has(each))) {
    const [old, current] = [before.files.get(path), after.files.get(path)];
    if (!old || old.outline.moduleDigest !== current?.outline.moduleDigest) return mutants;
    edited.push(...editedFunctions(old, current));
  }
  const functions = withCallers(edited, after.files.values());
  const tests = affectedTests(change, functions);
  if (!tests) return mutants;
  if (tests.size === 0 && paths.length === 0) return [];
  // A test that needs earlier ones can notice what they left, without running the mutant itself.
  const affectsDependent = after.coverage.suite.tests.some(
    ({ id, needs }) => needs && tests.has(id),
  );
  return mutants.filter((mutant) => {
    const { verdict, file } = mutant;
    const source = after.files.get(file);
    if (!verdict || !source || verdict.wholeSuite || functions.has(keyOf(file, mutant.function)))
      return true;
    if (isDetected(verdict.status))
      return tests.has(verdict.killedBy ?? "") || verdict.killedBy === undefined;
    const reach = after.coverage.reach(mutant, source);
    const isCovered = reach.moment !== "never";
    if (reach.isShared || reach.isOrderSensitive || (isCovered && reach.moment !== "test"))
      return true;
    return (
      isCovered !== (verdict.status === "survived") ||
      (isCovered && affectsDependent) ||
      reach.tests.some(({ id }) => tests.has(id))
    );
  });
}
