import { MutsieveError } from "../model/errors.js";
import type { OperatorSet } from "../model/operators.js";
import type { SourceFile } from "../model/outline.js";
import { Catalog } from "../mutants/catalog.js";
import { savedMutants } from "../mutants/custom/saved.js";
import { addFurtherMutants } from "../mutants/further.js";
import { generatorKey } from "../mutants/generator.js";
import { generateMutants } from "../mutants/mutmut/generate.js";
import type { ProjectFiles } from "../project/project.js";
import type { Session } from "../workspace/session.js";
import { ensureTool, TESTED_VERSIONS } from "../workspace/tools.js";

export function requireSources({ root, layout }: ProjectFiles): void {
  if (layout.sources.length > 0) return;
  throw new MutsieveError(
    `No Python source to mutate was found in ${root}.`,
    "Run mutsieve in the project's folder, or list the code in source_paths under [tool.mutsieve] in pyproject.toml.",
  );
}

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
  const { project, context } = session;
  if (keepsOthers && catalog.lacking(files).length === 0) return;
  const mutmut = await ensureTool(project.interpreter, "mutmut", context, TESTED_VERSIONS.mutmut);
  const generator = generatorKey(project, mutmut.version, operators);
  const lacking = catalog.lacking(files, keepsOthers ? undefined : generator);
  const workspace = await session.workspace();
  const generated = await generateMutants(workspace, mutmut, lacking, jobs, context);
  if (operators) await addFurtherMutants(workspace, lacking, generated, context);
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
