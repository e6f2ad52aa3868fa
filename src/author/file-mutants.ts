import type { Mutant } from "../model/mutant.js";
import { isChosen, type OperatorSet } from "../model/operators.js";
import type { SourceFile } from "../model/outline.js";
import { addFurtherMutants } from "../mutants/further.js";
import { generateMutants } from "../mutants/mutmut/generate.js";
import type { Session } from "../workspace/session.js";
import { ensureTool, TESTED_VERSIONS } from "../workspace/tools.js";

/** The mutants of one file. It needs no tests, and stores nothing. */
export async function mutantsOfFile(
  session: Session,
  source: SourceFile,
  operators?: OperatorSet,
): Promise<Mutant[]> {
  const { project, context } = session;
  const mutmut = await ensureTool(project.interpreter, "mutmut", context, TESTED_VERSIONS.mutmut);
  const workspace = await session.workspace();
  const generated = await generateMutants(workspace, mutmut, [source], 1, context);
  if (operators) await addFurtherMutants(workspace, [source], generated, context);
  for (const { reason } of generated.notMutated) context.onNotice?.(`Not mutated: ${reason}.`);
  return (generated.mutants.get(source.path) ?? []).filter((each) => isChosen(operators, each));
}
