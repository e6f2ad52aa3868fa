import { groupBy } from "../../model/collections.js";
import type { Context } from "../../model/context.js";
import { identify, type Mutant } from "../../model/mutant.js";
import { CUSTOM } from "../../model/operators.js";
import type { NotMutated } from "../../model/run.js";
import type { Workspace } from "../../workspace/workspace.js";
import { namePatches } from "../further.js";
import { type FileChange, onlyPatch, resolveChanges } from "./changes.js";
import { editsOf } from "./edits.js";
import { readSavedMutants, SAVED_FILE } from "./saved-file.js";

/** A mutant for each change, numbered in their order. */
export function customMutants(changes: Required<FileChange>[]): Map<FileChange, Mutant> {
  const mutants = new Map<FileChange, Mutant>();
  for (const inFile of groupBy(changes, ({ path }) => path).values()) {
    const [{ source, before }] = inFile as [Required<FileChange>];
    const patches = inFile.map(({ patch }) => ({ operator: CUSTOM, patch }));
    const made = identify(source.path, before, namePatches(source, before, patches));
    for (const [index, mutant] of made.entries()) mutants.set(inFile[index] as FileChange, mutant);
  }
  return mutants;
}

/** The project's saved mutants, and a reason for each one that no longer fits. */
export async function savedMutants(
  { project, base }: Workspace,
  context: Context,
): Promise<{ mutants: Mutant[]; unfit: NotMutated[] }> {
  const saved = readSavedMutants(project.root);
  if (saved.length === 0) return { mutants: [], unfit: [] };
  const edits = saved.map((each) => () => editsOf(each));
  const resolved = await resolveChanges(project, base, edits, context);
  const changes = resolved.map(onlyPatch);
  const unfit = resolved.flatMap((each, index) => {
    const { file, name } = saved[index] ?? {};
    const problem = Array.isArray(each) ? `${file} is not one of the sources` : each.problem;
    const reason = `mutant ${index + 1}${name ? ` (${name})` : ""}: ${problem.replace(/\.$/, "")}`;
    return changes[index] ? [] : [{ file: SAVED_FILE, reason }];
  });
  return { mutants: [...customMutants(changes.flatMap((each) => each ?? [])).values()], unfit };
}
