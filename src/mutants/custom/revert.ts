import { dirname } from "node:path";
import { unique } from "../../model/collections.js";
import { MutsieveError } from "../../model/errors.js";
import { withPlainNewlines } from "../../model/source-text.js";
import { FileRoles } from "../../project/file-roles.js";
import { type Commit, fileAt, mergedText } from "../../project/git.js";
import type { ProjectFiles } from "../../project/project.js";
import { decodeText, isWithin } from "../../system/files.js";
import type { CustomEdit } from "./edits.js";

const PROSE = /\.(md|rst|adoc|pyi)$/;

/**
 * Undoes what a commit did to the sources, and to the templates and data beside them. A file that
 * it added stays: the older code does not use it.
 */
export function revertingEdits({ root, tree, layout }: ProjectFiles, commit: Commit): CustomEdit[] {
  const roles = new FileRoles(root, tree);
  const folders = unique(layout.sources.map(dirname)).filter((folder) => folder !== ".");
  const isCode = (path: string) =>
    layout.sources.includes(path) ||
    (folders.some((folder) => isWithin(path, folder)) &&
      !roles.isTestCode(path) &&
      !PROSE.test(path));
  const textAt = (id: string, path: string) =>
    withPlainNewlines(decodeText(fileAt(root, id, path)));
  const edits = commit.paths.flatMap(({ before, after }): CustomEdit[] => {
    if (before === undefined || !isCode(before)) return [];
    const older = textAt(commit.parent, before);
    if (after !== before) return [{ paths: [before], createsFile: true, apply: () => older }];
    const apply = (text: string) => {
      const merged = mergedText(text, textAt(commit.id, before), older);
      if (merged !== undefined) return merged;
      throw new MutsieveError(
        `The lines that ${commit.shortId} changed in ${before} have been edited since, so it cannot be undone.`,
        "Give the old behaviour as a diff, or as old and new text.",
      );
    };
    return [{ paths: [before], apply }];
  });
  if (edits.length > 0) return edits;
  throw new MutsieveError(
    `${commit.shortId} edits none of the project's sources.`,
    "Give the commit of a fix. `mutsieve doctor` lists the sources.",
  );
}
