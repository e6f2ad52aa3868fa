import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "smol-toml";
import type { Context } from "../../model/context.js";
import { MutsieveError } from "../../model/errors.js";
import type { SourceFile } from "../../model/outline.js";
import { quotedTail } from "../../model/wording.js";
import { remove } from "../../system/files.js";
import type { Tool } from "../../workspace/tools.js";
import type { Workspace } from "../../workspace/workspace.js";
import type { ReadMutants } from "./function-mutants.js";

/** What both ways of making mutants are given. */
export interface Generation {
  workspace: Workspace;
  mutmut: Tool;
  /** An empty folder for mutmut to work in. */
  folder: string;
  jobs: number;
  context: Context;
  /** Takes each file's mutants, or the error at which mutmut failed on it. */
  onFile: (file: SourceFile, outcome: ReadMutants | { problem: string }) => void;
}

export async function inStagingFolder(
  workspace: Workspace,
  work: (folder: string) => Promise<void>,
): Promise<void> {
  const folder = join(workspace.folder, "staging");
  remove(folder);
  mkdirSync(folder, { recursive: true });
  try {
    await work(folder);
  } finally {
    remove(folder);
  }
}

export function writeSettings(
  { workspace, folder }: Pick<Generation, "workspace" | "folder">,
  paths: string[],
): void {
  const settings = {
    ...workspace.project.mutmutSettings.generation,
    paths_to_mutate: paths,
    use_git_change_detection: false,
  };
  writeFileSync(join(folder, "pyproject.toml"), stringify({ tool: { mutmut: settings } }));
}

/** Sorts the largest files first, so that no core is left with one at the end. */
export function largestFirst(files: SourceFile[]): SourceFile[] {
  return files.toSorted((a, b) => b.text.length - a.text.length);
}

export function lastLine(output: string): string {
  return output.trim().split("\n").at(-1) ?? "";
}

export function cannotRun(mutmut: Tool, output: string): MutsieveError {
  return new MutsieveError(
    `mutmut ${mutmut.version} cannot run here:\n${quotedTail(output, 6)}`,
    mutmut.folder
      ? `Check mutmut's settings in the project. If they are right, remove ${mutmut.folder} to have it installed again, or choose another interpreter with --python.`
      : "Check mutmut's settings in the project. If they are right, upgrade mutmut or uninstall it: mutsieve then uses a tested version of its own.",
  );
}
