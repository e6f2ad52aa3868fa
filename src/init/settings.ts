import { join } from "node:path";
import { unique } from "../model/collections.js";
import { findLayout } from "../project/layout.js";
import type { ProjectFiles } from "../project/project.js";
import type { Settings } from "../project/settings.js";
import type { Addition } from "./change.js";
import { addToToml } from "./merge.js";

/** `a/b/c.py` gives `a`, `a/b` and `a/b/c.py`. */
function pathsDownTo(file: string): string[] {
  return file.split("/").map((_, index, parts) => parts.slice(0, index + 1).join("/"));
}

/** Settings that name exactly the sources that were discovered, if the user has named none. */
function sourceSettings(files: ProjectFiles): Record<string, string[]> {
  const { root, tree, settings, mutmutSettings, layout } = files;
  if (settings.source_paths || settings.exclude || mutmutSettings.sourcePaths.length > 0) return {};
  const sourcesWith = (named: Settings) =>
    findLayout(root, tree, { ...settings, ...named }, mutmutSettings).sources;
  const kept = new Set(layout.sources.flatMap(pathsDownTo));
  const source_paths = unique(layout.sources.map((file) => file.split("/")[0] ?? file));
  // Discovery leaves out such code as migrations, and a named folder does not.
  const exclude = unique(
    sourcesWith({ source_paths }).flatMap(
      (file) => pathsDownTo(file).find((path) => !kept.has(path)) ?? [],
    ),
  );
  const named = { source_paths, ...(exclude.length > 0 && { exclude }) };
  return sourcesWith(named).join("\0") === layout.sources.join("\0") ? named : {};
}

export function hasGateRule(settings: Settings): boolean {
  const { min_score, min_score_by_path, max_material_survivors, baseline } = settings;
  return (min_score ?? min_score_by_path ?? max_material_survivors ?? baseline) !== undefined;
}

/** More mutants would fail a gate that was set for fewer, and mutmut's runner refuses them. */
function hasChosenOperators(settings: Settings): boolean {
  return settings.operators !== undefined || settings.runner === "mutmut" || hasGateRule(settings);
}

export function settingsAddition(files: ProjectFiles): Addition {
  const entries = {
    ...sourceSettings(files),
    ...(!hasChosenOperators(files.settings) && { operators: "all" }),
  };
  return {
    path: join(files.root, "pyproject.toml"),
    addTo: (text) => addToToml(text, ["tool", "mutsieve"], entries),
  };
}
