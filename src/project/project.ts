import type { Context } from "../model/context.js";
import { MutsieveError } from "../model/errors.js";
import { findInterpreter, type Interpreter, type InterpreterChoice } from "./interpreter.js";
import { findLayout, type Layout } from "./layout.js";
import { type MutmutSettings, readMutmutSettings } from "./mutmut-settings.js";
import { readSettings, type Settings } from "./settings.js";
import { type Snapshot, takeSnapshot } from "./snapshot.js";
import { scanTree, type Tree } from "./tree.js";

/** What can be known of a project without running Python. */
export interface ProjectFiles {
  root: string;
  settings: Settings;
  mutmutSettings: MutmutSettings;
  tree: Tree;
  snapshot: Snapshot;
  layout: Layout;
}

export interface Project extends ProjectFiles {
  interpreter: Interpreter;
}

export function readProjectFiles(root: string): ProjectFiles {
  const settings = readSettings(root);
  const mutmutSettings = readMutmutSettings(root);
  if (mutmutSettings.needsNewProcesses) settings.runner ??= "fresh";
  const tree = scanTree(root, mutmutSettings.mutantsFolder, settings.do_not_copy ?? []);
  const layout = findLayout(root, tree, settings, mutmutSettings);
  return { root, settings, mutmutSettings, tree, layout, snapshot: takeSnapshot(root, tree) };
}

export async function withInterpreter(
  files: ProjectFiles,
  choice: InterpreterChoice,
  context: Context,
): Promise<Project> {
  const isChosen = choice.python !== undefined || choice.venv !== undefined;
  const { python, venv } = isChosen ? choice : files.settings;
  return { ...files, interpreter: await findInterpreter(files.root, { python, venv }, context) };
}

export function discoverProject(
  root: string,
  choice: InterpreterChoice,
  context: Context,
): Promise<Project> {
  return withInterpreter(readProjectFiles(root), choice, context);
}

/** The arguments for every run of pytest, before any that a command adds. */
export function pytestArguments({ layout, mutmutSettings, settings }: ProjectFiles): string[] {
  return [...layout.pytestArguments, ...(settings.pytest_args ?? mutmutSettings.pytestArguments)];
}

/** What the project's driver is given besides its command. */
export function driverArguments(project: ProjectFiles): string[] {
  return project.layout.tests.driver === "pytest" ? pytestArguments(project) : [];
}

/** pytest's arguments for a search. `added` is left out if it is meant for another test command. */
export function searchArguments(project: ProjectFiles, added: string[]): string[] {
  return [...pytestArguments(project), ...(project.layout.tests.driver === "pytest" ? added : [])];
}

export function requireSources({ root, layout }: ProjectFiles): void {
  if (layout.sources.length > 0) return;
  throw new MutsieveError(
    `No Python source to mutate was found in ${root}.`,
    "Run mutsieve in the project's folder, or list the code in source_paths under [tool.mutsieve] in pyproject.toml.",
  );
}
