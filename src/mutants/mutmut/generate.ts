import type { Context } from "../../model/context.js";
import type { Mutant } from "../../model/mutant.js";
import type { SourceFile } from "../../model/outline.js";
import type { NotMutated } from "../../model/run.js";
import { TESTED_VERSIONS, type Tool } from "../../workspace/tools.js";
import type { Workspace } from "../../workspace/workspace.js";
import { generateByCommand } from "./by-command.js";
import { generateByHelper } from "./by-helper.js";
import { type Generation, inStagingFolder } from "./generation.js";

export interface Generated {
  mutants: Map<string, Mutant[]>;
  notMutated: NotMutated[];
}

export async function generateMutants(
  workspace: Workspace,
  mutmut: Tool,
  files: SourceFile[],
  jobs: number,
  context: Context,
): Promise<Generated> {
  const mutants = new Map<string, Mutant[]>(files.map(({ path }) => [path, []]));
  const withFunctions = files.filter(({ outline }) => outline.functions.length > 0);
  if (withFunctions.length === 0) return { mutants, notMutated: [] };
  const problems = new Map<string, NotMutated[]>();
  const report = () =>
    context.onProgress?.({
      stage: "Making mutants",
      done: problems.size,
      total: withFunctions.length,
    });
  const onFile: Generation["onFile"] = ({ path: file }, outcome) => {
    if ("problem" in outcome) {
      problems.set(file, [{ file, reason: `mutmut failed on it: ${outcome.problem}` }]);
    } else {
      mutants.set(file, outcome.mutants);
      const reason = "mutmut did not reproduce this function exactly";
      problems.set(
        file,
        outcome.mismatched.map((line) => ({ file, line, reason })),
      );
    }
    report();
  };
  report();
  const generate = mutmut.version === TESTED_VERSIONS.mutmut ? generateByHelper : generateByCommand;
  await inStagingFolder(workspace, (folder) =>
    generate({ workspace, mutmut, folder, jobs, context, onFile }, withFunctions),
  );
  return { mutants, notMutated: files.flatMap(({ path }) => problems.get(path) ?? []) };
}
