import { importName } from "../project/layout.js";
import { driverArguments, type Project } from "../project/project.js";

/** What `search/host/` needs to know in order to run programs as the project runs its tests. */
export function hostSettings(project: Project, addedArguments: string[] = []) {
  const { layout, interpreter, settings } = project;
  return {
    ...layout.tests,
    sources: Object.fromEntries(layout.sources.map((path) => [path, importName(layout, path)])),
    arguments: [...driverArguments(project), ...addedArguments],
    hasPytest: interpreter.packages.has("pytest"),
    /** The project gives these to every run of its tests, so a test may rely on them. */
    fixedVariables: Object.keys(settings.env ?? {}),
    /** The functions that no program may call, as `path:first line`. */
    forbidden: [] as string[],
  };
}
