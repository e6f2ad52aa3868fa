import { dirname, join } from "node:path";
import { digestBytes } from "../model/digest.js";
import { fileAt } from "../project/git.js";
import type { ChangedPath } from "../project/git-diff.js";
import type { ProjectFiles } from "../project/project.js";
import { UNREADABLE } from "../project/snapshot.js";
import { workspaceFolder, workspacePath } from "../system/cache.js";
import { isWithin } from "../system/files.js";
import { Mirror, type Plan, removeForcibly } from "../workspace/mirror.js";
import { surroundingsOf } from "../workspace/surroundings.js";

/** The project's files with the changes undone. Ignored files stay, as tests may need built ones. */
function planAt(project: ProjectFiles, commit: string, changes: readonly ChangedPath[]): Plan {
  const { root, tree, snapshot } = project;
  const plan: Plan = new Map();
  for (const [path, entry] of tree.entries) {
    const digest = snapshot[path] ?? UNREADABLE;
    if (entry.kind !== "file") plan.set(path, entry);
    else if (digest !== UNREADABLE) plan.set(path, { ...entry, digest, origin: join(root, path) });
  }
  // A changed folder is a submodule, whose old files git does not have here.
  const files = changes.filter(({ after = "" }) => tree.entries.get(after)?.kind !== "folder");
  for (const { after } of files) if (after !== undefined) plan.delete(after);
  for (const { before, after = "" } of files) {
    if (before === undefined) continue;
    const [origin, now] = [fileAt(root, commit, before), tree.entries.get(after)];
    // Where a file has become a folder, that folder's entries have to go.
    if (plan.has(before))
      for (const path of plan.keys()) if (isWithin(path, before)) plan.delete(path);
    // The file's parents become real folders, so that the write cannot follow a link out of the copy.
    for (let folder = dirname(before); folder !== "."; folder = dirname(folder))
      plan.set(folder, { kind: "folder" });
    const mode = now?.kind === "file" ? now.mode : 0o644;
    plan.set(
      before,
      now?.kind === "link"
        ? { kind: "link", target: origin.toString() }
        : { kind: "file", origin, digest: digestBytes(origin), mode, modified: 0 },
    );
  }
  return plan;
}

/** Gives `use` the root of a copy of the project as it was at `commit`, and then removes that. */
export async function withBaseCopy<T>(
  project: ProjectFiles,
  commit: string,
  changes: readonly ChangedPath[],
  use: (root: string) => Promise<T>,
): Promise<T> {
  const home = join(workspaceFolder(project.root), "merge-base");
  const { place, plan } = surroundingsOf(project.root);
  for (const [path, planned] of planAt(project, commit, changes))
    plan.set(`${place}/${path}`, planned);
  const [mirror, root] = [new Mirror(home, {}), join(home, place)];
  try {
    mirror.repair(plan, mirror.differences(plan));
    return await use(root);
  } finally {
    for (const folder of [home, workspacePath(root)]) removeForcibly(folder);
  }
}
