import { join } from "node:path";
import { z } from "zod";
import { unique } from "../model/collections.js";
import type { Context } from "../model/context.js";
import { FileRoles } from "../project/file-roles.js";
import { bothVersions, fileAt } from "../project/git.js";
import type { ChangedPath } from "../project/git-diff.js";
import type { Project } from "../project/project.js";
import { isFile } from "../system/files.js";
import { askHelper } from "../system/helper.js";

export const fileOf = (test: string) => test.split("::")[0] ?? test;

export interface ChangedTests {
  /** The tests that were removed or edited, or use a fixture or helper that was. */
  tests: Set<string>;
  /** The test code in which existing definitions were removed or edited. */
  files: string[];
  /** The test code, under its old names, that those edits reach. */
  testFiles: string[];
}

/** What has happened since `commit` to `tests`, and to the test code as a whole. */
export async function changedTests(
  { root, layout, tree, interpreter }: Project,
  commit: string,
  changes: readonly ChangedPath[],
  tests: readonly string[],
  context: Context,
): Promise<ChangedTests> {
  const sources = new Set(layout.sources);
  const isTestCode = (path: string) => path.endsWith(".py") && !sources.has(path);
  const before = new Set(changes.flatMap((change) => change.before ?? []));
  const changed = new Set([...before, ...changes.flatMap(({ after }) => after ?? [])]);
  // A doctest has no definition to compare, so its whole file counts.
  const gone = tests.filter((test) => {
    const file = fileOf(test);
    return changed.has(file) && (!isTestCode(file) || !isFile(join(root, file)));
  });
  const renamedSources = new Set(
    changes.filter(({ after }) => sources.has(after ?? "")).map((change) => change.before),
  );
  const edited = [...changed].filter((path) => isTestCode(path) && !renamedSources.has(path));
  if (edited.length === 0) return { tests: new Set(gone), files: [], testFiles: [] };

  const roles = new FileRoles(root, tree);
  const suite = roles.pythonFiles.filter((path) => roles.isTestCode(path));
  const files = unique([...edited, ...suite, ...tests.map(fileOf)])
    .filter(isTestCode)
    .map((path) => {
      const versions = bothVersions(root, commit, {
        before: before.has(path) ? path : undefined,
        after: path,
      });
      return { path, ...versions, ...(!changed.has(path) && { before: undefined }) };
    });
  const reply = await askHelper(
    "syntax.changed_tests",
    { files, tests },
    z.object({
      changed: z.array(z.string()),
      files: z.array(z.string()),
      reached: z.array(z.string()),
    }),
    { python: interpreter.executable, signal: context.signal },
  );
  return {
    tests: new Set([...gone, ...reply.changed]),
    files: reply.files.filter((path) => roles.isTestCode(path)),
    testFiles: reply.reached.filter((path) => roles.isTestCode(path)),
  };
}

/** Those of `tests` that were added or edited between two commits, or from one until now. */
export async function writtenTests(
  { root, interpreter }: Project,
  { from, to, paths }: { from: string; to?: string; paths: readonly ChangedPath[] },
  tests: readonly string[],
  { signal }: Context,
): Promise<string[]> {
  const testFiles = new Set(tests.map(fileOf));
  const files = paths.flatMap(({ before, after: path }) => {
    if (!path?.endsWith(".py") || !testFiles.has(path)) return [];
    const versions = bothVersions(root, from, { before, after: path });
    return { path, ...versions, ...(to && { after: fileAt(root, to, path).toString("latin1") }) };
  });
  const reply = await askHelper(
    "syntax.changed_tests",
    { files, tests, onlyWritten: true },
    z.object({ changed: z.array(z.string()) }),
    { python: interpreter.executable, signal },
  );
  return reply.changed;
}
