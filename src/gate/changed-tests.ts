import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { z } from "zod";
import { unique } from "../model/collections.js";
import type { Context } from "../model/context.js";
import { fileAt } from "../project/git.js";
import type { ChangedPath } from "../project/git-diff.js";
import type { Project } from "../project/project.js";
import { isFile } from "../system/files.js";
import { askHelper } from "../system/helper.js";

const fileOf = (test: string) => test.split("::")[0] ?? test;

/** Those of `tests` that went since `commit`, or were edited, or use a fixture or helper that was. */
export async function changedTests(
  { root, layout, snapshot, interpreter }: Project,
  commit: string,
  changes: readonly ChangedPath[],
  tests: readonly string[],
  context: Context,
): Promise<Set<string>> {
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
  if (edited.length === 0 || tests.length === 0) return new Set(gone);

  const conftests = Object.keys(snapshot).filter((path) => basename(path) === "conftest.py");
  const files = unique([...edited, ...conftests, ...tests.map(fileOf)])
    .filter(isTestCode)
    .map((path) => {
      const old = before.has(path) ? fileAt(root, commit, path).toString("latin1") : "";
      const after = isFile(join(root, path)) ? readFileSync(join(root, path), "latin1") : "";
      return { path, before: changed.has(path) ? old : undefined, after };
    });
  const reply = await askHelper(
    "changed_tests",
    { files, tests },
    z.object({ changed: z.array(z.string()) }),
    { python: interpreter.executable, signal: context.signal },
  );
  return new Set([...gone, ...reply.changed]);
}
