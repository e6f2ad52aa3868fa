import { basename, join } from "node:path";
import { z } from "zod";
import type { Context } from "../model/context.js";
import type { LineRange } from "../model/run.js";
import { type CodeChange, changeSchema } from "../model/unchecked.js";
import { ACCEPTED_FILE } from "../project/accepted-file.js";
import { isSettingsFile } from "../project/config-files.js";
import { FileRoles } from "../project/file-roles.js";
import { bothVersions, type Changes, fileAt } from "../project/git.js";
import type { ChangedPath } from "../project/git-diff.js";
import type { Project } from "../project/project.js";
import { isReport } from "../project/snapshot.js";
import { decodeText, readText } from "../system/files.js";
import { withHelper } from "../system/helper.js";
import { changedSettings } from "./changed-settings.js";

/** Prose and the tools' hidden files: no test is expected to check these. */
const NOT_BEHAVIOUR =
  /(^|\/)\.[^/]|^docs?\/|\.(md|rst|adoc)$|(^|\/)(README|LICEN[CS]E|COPYING|CHANGE(S|LOG)|AUTHORS|NOTICE)(\.txt)?$/;

const replySchema = z.object({
  changes: z.array(changeSchema.omit({ file: true })),
  scope: z.array(z.tuple([z.number(), z.number()])),
});

export interface ChangedCode {
  changes: CodeChange[];
  /** For each source, the lines next to what was deleted from it. */
  aroundDeletions: Map<string, LineRange[]>;
}

/** Where to point for a change to a file as a whole. */
export function firstChange({ hunks }: Changes, file: string) {
  const line = Math.max(1, hunks.get(file)?.[0]?.after[0] ?? 1);
  return { file, line, endLine: line };
}

/** Compares the Python files that were edited, leaving out comments, blank lines and docstrings. */
async function pythonChanges(
  { root, interpreter, layout }: Project,
  commit: string,
  edited: { path: ChangedPath; file: string }[],
  { hunks }: Changes,
  { signal }: Context,
): Promise<ChangedCode> {
  const found: ChangedCode = { changes: [], aroundDeletions: new Map() };
  if (edited.length === 0) return found;
  const sources = new Set(layout.sources);
  return withHelper(
    "syntax.changed_code",
    { python: interpreter.executable, signal },
    async (helper) => {
      for (const { path, file } of edited) {
        helper.send({ ...bothVersions(root, commit, path), hunks: hunks.get(file) });
        const { changes, scope } = await helper.expect(replySchema);
        const isSource = sources.has(file);
        if (isSource && scope.length > 0) found.aroundDeletions.set(file, scope);
        for (const change of changes)
          found.changes.push({
            ...change,
            file,
            ...(!isSource && { kind: "notSource", checkedBy: null }),
          });
      }
      return found;
    },
  );
}

/** All that a diff changes outside the tests, whether or not a mutant will check it. */
export async function changedCode(
  project: Project,
  commit: string,
  diff: Changes,
  context: Context,
): Promise<ChangedCode> {
  const { root, tree, layout, snapshot } = project;
  const roles = new FileRoles(root, tree);
  const sources = new Set(layout.sources);
  const matters = (file: string) =>
    sources.has(file) ||
    !(
      roles.isTestCode(file) ||
      NOT_BEHAVIOUR.test(file) ||
      file === ACCEPTED_FILE ||
      (file in snapshot && isReport(file, snapshot)) ||
      tree.entries.get(file)?.kind === "folder"
    );
  const whole = (file: string, kind: CodeChange["kind"], reason: string): CodeChange => ({
    ...firstChange(diff, file),
    kind,
    reason,
  });
  // Git lists a nested repository as one path, and not the sources in it.
  const listed = new Set(diff.paths.map(({ after }) => after));
  const nested = [...diff.lines.keys()].filter((file) => !listed.has(file));
  const changes: CodeChange[] = [];
  const edited: { path: ChangedPath; file: string }[] = [];
  for (const path of [...diff.paths, ...nested.map((after): ChangedPath => ({ after }))]) {
    const { before, after } = path;
    const file = after ?? before ?? "";
    if (isSettingsFile(file)) {
      const old = before === file ? decodeText(fileAt(root, commit, file)) : "";
      changes.push(...changedSettings(file, old, readText(join(root, file)) ?? ""));
    } else if (after === undefined) {
      const isEmptyPackage = basename(file) === "__init__.py" && !fileAt(root, commit, file).length;
      if (matters(file) && !isEmptyPackage)
        changes.push(whole(file, "deletion", "the file was deleted"));
    } else if (before && before !== after && matters(before) && !sources.has(after)) {
      changes.push(whole(file, "notSource", `it was moved from ${before}, and is not a source`));
    } else if (matters(file) && !file.endsWith(".py")) {
      changes.push(whole(file, "notSource", "it is not Python source"));
    } else if (matters(file) && diff.hunks.has(file)) {
      edited.push({ path, file });
    }
  }
  const python = await pythonChanges(project, commit, edited, diff, context);
  return { ...python, changes: [...python.changes, ...changes] };
}
