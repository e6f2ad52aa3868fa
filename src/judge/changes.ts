import { basename, dirname, join } from "node:path";
import { digest } from "../model/digest.js";
import type { Suite } from "../model/suite.js";
import { ACCEPTED_FILE } from "../project/accepted-file.js";
import type { Project, ProjectFiles } from "../project/project.js";
import { changedPaths, digestFile, isReport, type Snapshot } from "../project/snapshot.js";
import { isWithin, readText } from "../system/files.js";

/** Formats that tests read through Python's `open`, where the baseline sees it. */
const TEXT_FORMAT =
  /\.(md|rst|txt|json|html|svg|sarif|log|lock|png)$|^(LICEN[CS]E|CHANGELOG|AUTHORS|NOTICE)[^.]*$/i;
const BOOKKEEPING =
  /^(\.git(hub|lab)[^/]*(\/.*)?|\.git(ignore|attributes)|\.(vscode|idea)\/.*|\.pre-commit-config\.yaml|(reports?\/)?[^/]*\.xml)$|\.egg-info\//;
const PYTHON_VARIABLES = [
  "PYTEST_ADDOPTS",
  "PYTEST_PLUGINS",
  "PYTHONHASHSEED",
  "PYTHONOPTIMIZE",
  "PYTHONWARNINGS",
  "DJANGO_SETTINGS_MODULE",
];
/** These differ between shells and CI jobs, and the working copy sets its own. */
const INCIDENTAL_VARIABLES =
  /^(PATH|PWD|TMPDIR|VIRTUAL_ENV|PYTEST_XDIST_.*|PYTEST_CURRENT_TEST|GEMINI_API_KEY|GOOGLE_API_KEY)$/;

/** The changed files that can alter a verdict: not the documents and reports that no test reads. */
export function relevantChanges(
  before: Snapshot,
  { snapshot, layout }: ProjectFiles,
  touched: readonly string[],
): string[] {
  const changed = changedPaths(before, snapshot);
  if (changed.length === 0) return [];
  const used = new Set(touched);
  const codeFolders = [...new Set([...layout.sources, ...layout.testFiles].map(dirname))].filter(
    (folder) => folder !== ".",
  );
  return changed.filter((path) => {
    if (used.has(path)) return true;
    if (isReport(path, before, snapshot) || path === ACCEPTED_FILE) return false;
    if (used.has(dirname(path).replace(/^\.$/, ""))) return true;
    if (BOOKKEEPING.test(path)) return false;
    return (
      !TEXT_FORMAT.test(basename(path)) || codeFolders.some((folder) => isWithin(path, folder))
    );
  });
}

/** The test files among `paths` that no other file imports, so that they affect only their own tests. */
export function selfContainedTests(
  { root, snapshot, layout }: ProjectFiles,
  paths: string[],
): Set<string> {
  const sources = new Set(layout.sources);
  const others =
    paths.length === 0
      ? []
      : Object.keys(snapshot).filter((path) => path.endsWith(".py") && !sources.has(path));
  const imports = others.map((path) => ({
    path,
    text: (
      readText(join(root, path))?.match(/^\s*(from|import|pytest_plugins)\b(.*\([^)]*\)|.*)/gm) ??
      []
    ).join("\n"),
  }));
  const isImported = (path: string) =>
    imports.some(
      (other) =>
        other.path !== path && other.text.split(/[^\p{L}\p{N}_]+/u).includes(basename(path, ".py")),
    );
  return new Set(paths.filter((path) => !isImported(path)));
}

/** A digest of all that decides verdicts besides the project's own files. It holds no path. */
export function setupDigest(
  project: Project,
  suite: Pick<Suite, "variables" | "outsideModules">,
  pytestArguments: string[],
  skipFailing: boolean,
): string {
  const { interpreter, settings } = project;
  const variables = [...PYTHON_VARIABLES, ...suite.variables].filter(
    (name) => !INCIDENTAL_VARIABLES.test(name),
  );
  return digest(
    interpreter.version,
    [...interpreter.packages].sort(),
    pytestArguments,
    skipFailing,
    [settings.timeout_multiplier, settings.timeout_constant, settings.memory_limit_mb],
    variables.map((name) => [name, process.env[name]]),
    suite.outsideModules.map(digestFile),
  );
}
