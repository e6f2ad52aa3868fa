// Which tests an audit is about, and which sources it mutates for them.
import { fileOf, writtenTests } from "../gate/changed-tests.js";
import type { Coverage } from "../judge/plan/reach.js";
import type { Context } from "../model/context.js";
import { MutsieveError } from "../model/errors.js";
import { qualifiedName, type SourceFile } from "../model/outline.js";
import { testFamily } from "../model/suite.js";
import { FileRoles } from "../project/file-roles.js";
import { type Changes, changesSince, mergeBase } from "../project/git.js";
import type { Project } from "../project/project.js";
import { projectPath } from "../project/root.js";
import { isWithin } from "../system/files.js";

export interface AuditScope {
  /** The code to mutate, written as the targets of `run`. */
  code: string[];
  /** Test files, folders of them, and pytest's ids. */
  tests: string[];
  since?: Changes & { commit: string };
}

export function auditScope(project: Project, targets: string[], ref?: string): AuditScope {
  const { root, tree, layout } = project;
  const roles = new FileRoles(root, tree);
  const testCode = roles.pythonFiles.filter((path) => roles.isTestCode(path));
  const scope: AuditScope = { code: [], tests: [] };
  for (const target of targets) {
    const path = projectPath(root, fileOf(target));
    const holds = (files: string[]) => files.some((file) => isWithin(file, path));
    if (holds(layout.sources) || !holds(testCode)) scope.code.push(target);
    else scope.tests.push(testFamily(path + target.slice(fileOf(target).length)));
  }
  const commit = ref === undefined ? undefined : mergeBase(root, ref);
  return commit ? { ...scope, since: { ...changesSince(project, commit), commit } } : scope;
}

function named(targets: string[], tests: string[]): string[] {
  const names = (target: string, test: string) =>
    isWithin(fileOf(test), target) || `${testFamily(test)}::`.startsWith(`${target}::`);
  const unknown = targets.find((target) => !tests.some((test) => names(target, test)));
  if (unknown === undefined) return tests.filter((test) => targets.some((t) => names(t, test)));
  throw new MutsieveError(
    `"${unknown}" names no test that the suite runs.`,
    "Give a test file, a folder of them, or an id such as tests/test_cart.py::TestCart::test_total.",
  );
}

/** The ids of the tests to audit, in the suite's order. */
export async function chooseTests(
  project: Project,
  { tests: targets, since }: AuditScope,
  { suite }: Coverage,
  context: Context,
): Promise<string[]> {
  const all = suite.tests.map(({ id }) => id);
  const tests = targets.length > 0 ? named(targets, all) : all;
  return since
    ? writtenTests(project, { from: since.commit, paths: since.paths }, tests, context)
    : tests;
}

/** The ids of the tests that run a function of this file, or one that `isWanted`. */
export function testsRunning(
  coverage: Coverage,
  { path, outline }: SourceFile,
  isWanted: (name: string) => boolean = () => true,
): string[] {
  return outline.functions
    .filter((each) => isWanted(qualifiedName(each)))
    .flatMap((each) => coverage.testsOf(path, each).map(({ id }) => id));
}

/** The files that some tests run, and the changed ones. A test that runs none may read any. */
export function filesFor(
  tests: string[],
  files: SourceFile[],
  coverage: Coverage,
  { since }: AuditScope,
): SourceFile[] {
  const wanted = new Set(tests);
  const runners = files.map((file) => testsRunning(coverage, file).filter((id) => wanted.has(id)));
  const running = new Set(runners.flat().map(testFamily));
  const runsNone = tests.some((test) => !running.has(testFamily(test)));
  if (runsNone || wanted.size === coverage.suite.tests.length) return files;
  return files.filter(({ path }, index) => runners[index]?.length || since?.lines.has(path));
}
