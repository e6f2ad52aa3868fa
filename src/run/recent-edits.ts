import { MutsieveError } from "../model/errors.js";
import type { Mutant } from "../model/mutant.js";
import type { Scope } from "../model/run.js";
import type { Catalog } from "../mutants/catalog.js";
import { changesSince, headCommit } from "../project/git.js";
import type { ProjectFiles } from "../project/project.js";
import { isOnChangedLine } from "../project/scope.js";

/** The lines that are not committed, or if there are none, those of the last commit. */
function linesFromGit(project: ProjectFiles) {
  if (!headCommit(project.root)) return {};
  try {
    const { lines } = changesSince(project, "HEAD");
    return Object.fromEntries(lines.size > 0 ? lines : changesSince(project, "HEAD~").lines);
  } catch (error) {
    // There is no earlier commit, or git ignores the project.
    if (error instanceof MutsieveError) return {};
    throw error;
  }
}

/** By file, the lines whose text the last run did not see there. */
function linesSinceLastRun({ files, previous }: Catalog): Map<string, Set<number>> {
  const linesOf = (text = "") => text.split(/\r\n?|\n/).map((line) => line.trim());
  const edited = previous.size > 0 ? files.filter((file) => previous.get(file.path) !== file) : [];
  return new Map(
    edited.map(({ path, text }) => {
      const known = new Set(linesOf(previous.get(path)?.text));
      const numbers = linesOf(text).flatMap((line, index) => (known.has(line) ? [] : index + 1));
      return [path, new Set(numbers)];
    }),
  );
}

/** Tells whether a mutant is in code that the user has just worked on. */
export function recentEdits(
  project: ProjectFiles,
  catalog: Catalog,
  { since }: Scope,
): (mutant: Mutant) => boolean {
  const [diff, edited] = [since ?? { lines: linesFromGit(project) }, linesSinceLastRun(catalog)];
  return (mutant) =>
    isOnChangedLine(diff, mutant) || (edited.get(mutant.file)?.has(mutant.line) ?? false);
}
