import type { Mutant } from "../model/mutant.js";
import { isChosen, type OperatorSet } from "../model/operators.js";
import type { SourceFile } from "../model/outline.js";
import { makeMutants, mutmutFor } from "../mutants/make.js";
import type { Session } from "../workspace/session.js";

/** The mutants of one file. It needs no tests, and stores nothing. */
export async function mutantsOfFile(
  session: Session,
  source: SourceFile,
  operators?: OperatorSet,
): Promise<Mutant[]> {
  const { context } = session;
  const mutmut = await mutmutFor(session);
  const generated = await makeMutants(session, mutmut, [source], { jobs: 1, operators });
  for (const { reason } of generated.notMutated) context.onNotice?.(`Not mutated: ${reason}.`);
  return (generated.mutants.get(source.path) ?? []).filter((each) => isChosen(operators, each));
}
