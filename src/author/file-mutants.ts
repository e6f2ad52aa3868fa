import type { Mutant } from "../model/mutant.js";
import type { SourceFile } from "../model/outline.js";
import { generateMutants } from "../mutants/mutmut/generate.js";
import type { Session } from "../workspace/session.js";
import { ensureTool, TESTED_VERSIONS } from "../workspace/tools.js";

/** mutmut's mutants of one file. It needs no tests, and stores nothing. */
export async function mutantsOfFile(session: Session, source: SourceFile): Promise<Mutant[]> {
  const { project, context } = session;
  const mutmut = await ensureTool(project.interpreter, "mutmut", context, TESTED_VERSIONS.mutmut);
  const generated = await generateMutants(await session.workspace(), mutmut, [source], 1, context);
  for (const { reason } of generated.notMutated) context.onNotice?.(`Not mutated: ${reason}.`);
  return generated.mutants.get(source.path) ?? [];
}
