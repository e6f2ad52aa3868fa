import type { OperatorSet } from "../model/operators.js";
import type { SourceFile } from "../model/outline.js";
import type { Session } from "../workspace/session.js";
import { ensureTool, TESTED_VERSIONS, type Tool } from "../workspace/tools.js";
import { removeExcluded } from "./excluded.js";
import { addFurtherMutants } from "./further.js";
import { type Generated, generateMutants } from "./mutmut/generate.js";

export function mutmutFor({ project, context }: Session): Promise<Tool> {
  return ensureTool(project.interpreter, "mutmut", context, TESTED_VERSIONS.mutmut);
}

/** mutmut's mutants of some files. With any other set of operators, all the further ones too. */
export async function makeMutants(
  session: Session,
  mutmut: Tool,
  files: SourceFile[],
  { jobs, operators }: { jobs: number; operators?: OperatorSet },
): Promise<Generated> {
  const workspace = await session.workspace();
  const generated = await generateMutants(workspace, mutmut, files, jobs, session.context);
  if (operators) await addFurtherMutants(workspace, files, generated, session.context);
  if (session.project.mutmutSettings.onlyCoveredLines)
    await removeExcluded(workspace, generated.mutants, session.context);
  return generated;
}
