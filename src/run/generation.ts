import type { OperatorSet } from "../model/operators.js";
import type { SourceFile } from "../model/outline.js";
import { Catalog } from "../mutants/catalog.js";
import { savedMutants } from "../mutants/custom/saved.js";
import { generatorKey } from "../mutants/generator.js";
import { makeMutants, mutmutFor } from "../mutants/make.js";
import { requireSources } from "../project/project.js";
import type { Session } from "../workspace/session.js";

export async function readCatalog(session: Session): Promise<Catalog> {
  const { project, store, context } = session;
  requireSources(project);
  return Catalog.read(project, (await session.workspace()).base, store, context);
}

interface Options {
  jobs: number;
  operators: OperatorSet;
  /** Mutants from another mutmut stay. */
  keepsOthers?: boolean;
}

async function applyOperators(
  session: Session,
  catalog: Catalog,
  files: SourceFile[],
  { jobs, operators, keepsOthers = false }: Options,
): Promise<void> {
  if (keepsOthers && catalog.lacking(files).length === 0) return;
  const mutmut = await mutmutFor(session);
  const generator = generatorKey(session.project, mutmut.version, operators);
  const lacking = catalog.lacking(files, keepsOthers ? undefined : generator);
  const generated = await makeMutants(session, mutmut, lacking, { jobs, operators });
  catalog.setMutants(generated.mutants, generator, generated.notMutated);
}

/** Makes the mutants that `files` lack, and brings the saved ones up to date. */
export async function generate(
  session: Session,
  catalog: Catalog,
  files: SourceFile[],
  options: Options,
): Promise<void> {
  await applyOperators(session, catalog, files, options);
  const { mutants, unfit } = await savedMutants(await session.workspace(), session.context);
  catalog.setCustom(mutants, unfit);
}
