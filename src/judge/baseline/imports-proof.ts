import { existsSync, realpathSync } from "node:fs";
import { dirname } from "node:path";
import { z } from "zod";
import { unique } from "../../model/collections.js";
import type { Context } from "../../model/context.js";
import { MutsieveError } from "../../model/errors.js";
import { importName } from "../../project/layout.js";
import type { Project } from "../../project/project.js";
import { cacheRoot } from "../../system/cache.js";
import { isWithin } from "../../system/files.js";
import { askHelper } from "../../system/helper.js";
import { HELPERS_FOLDER } from "../../system/process.js";
import { resolved, type WorkingCopy } from "../../workspace/working-copy.js";

const placesSchema = z.object({ places: z.record(z.string(), z.array(z.string())) });

function notFromCopy(module: string, place: string, who: string): MutsieveError {
  return new MutsieveError(
    `${who} import ${module} from ${place}, not from mutsieve's working copy, so no mutant would be seen.`,
    "Look for an absolute path to the project in conftest.py or in the pytest settings, and make it relative. If the code to mutate is elsewhere, set source_paths under [tool.mutsieve].",
  );
}

function isInProject({ root, tree, interpreter }: Project, path: string): boolean {
  const elsewhere = [...tree.environments, ...interpreter.siteFolders, cacheRoot(), HELPERS_FOLDER];
  return isWithin(path, root) && !resolved(elsewhere).some((folder) => isWithin(path, folder));
}

/** Throws unless a child process with no environment variables would import from the copy. */
export async function proveChildImports(
  project: Project,
  copy: WorkingCopy,
  context: Context,
): Promise<void> {
  const modules = unique(
    project.layout.sources.map((path) => importName(project.layout, path).split(".")[0] ?? ""),
  );
  const options = { python: copy.python, flags: [], cwd: "/", env: {}, signal: context.signal };
  const { places } = await askHelper("syntax.locate", { modules }, placesSchema, options);
  for (const [module, paths] of Object.entries(places)) {
    if (paths[0] !== undefined && isInProject(project, paths[0]))
      throw notFromCopy(module, paths[0], "Child processes would");
  }
}

/**
 * Throws unless the tests took the project from the copy. Returns the modules that they took from
 * neither the copy nor the environment, such as another project's editable install.
 */
export function proveTestImports(
  project: Project,
  copy: WorkingCopy,
  modules: Record<string, string>,
): string[] {
  const { layout, interpreter } = project;
  // A lone module may share its name with an installed one that the tests really want.
  const ours = new Set(
    layout.sources.map((path) => importName(layout, path)).filter((name) => name.includes(".")),
  );
  const standardLibrary = dirname(modules.os ?? interpreter.baseExecutable);
  const siteFolders = resolved(interpreter.siteFolders);
  const own = resolved([cacheRoot(), HELPERS_FOLDER, copy.temporary]);
  const outside: string[] = [];
  for (const [module, path] of Object.entries(modules)) {
    if (
      isWithin(path, copy.root) ||
      (isWithin(path, standardLibrary) && !path.includes("site-packages"))
    )
      continue;
    const isInstalled = siteFolders.some((folder) => isWithin(path, folder));
    if (isInstalled && ours.has(module)) throw notFromCopy(module, path, "The tests");
    if (isInstalled || !path.startsWith("/") || !existsSync(path)) continue;
    const real = realpathSync(path);
    if (isInProject(project, real)) throw notFromCopy(module, path, "The tests");
    if (!own.some((folder) => isWithin(real, folder))) outside.push(real);
  }
  return unique(outside).sort();
}
