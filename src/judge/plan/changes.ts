import { statSync } from "node:fs";
import { basename, dirname } from "node:path";
import { digest } from "../../model/digest.js";
import type { RunRecord } from "../../model/run.js";
import { folderOf, type Suite } from "../../model/suite.js";
import { ACCEPTED_FILE } from "../../project/accepted-file.js";
import { readPytestSettings } from "../../project/config-files.js";
import type { Project, ProjectFiles } from "../../project/project.js";
import { changedPaths, digestFile, isReport, type Snapshot } from "../../project/snapshot.js";
import { isFile, isFolder, isWithin, listFolder } from "../../system/files.js";
import type { Change } from "./impact.js";

/** Formats that tests read through Python's `open`, where the baseline sees it. */
const TEXT_FORMAT =
  /\.(md|rst|txt|json|html|svg|sarif|log|lock|png)$|^(LICEN[CS]E|CHANGELOG|AUTHORS|NOTICE)[^.]*$/i;
const BOOKKEEPING =
  /^(\.git(hub|lab)[^/]*(\/.*)?|\.git(ignore|attributes)|\.(vscode|idea)\/.*|\.pre-commit-config\.yaml|(reports?\/)?[^/]*\.xml)$|\.egg-info\/|\/\.(DS_Store|coverage|hypothesis\/.*)$/;
/** The swap files, locks and backups of editors. */
export const EDITOR_FILE = /(^|\/)\.?#[^/]*$|\.sw[a-p]$|~$/;
/** A larger outside file, such as a program or a model, goes by its size and time. */
const LARGEST_DIGESTED_BYTES = 1 << 20;
/** Raise it when stored verdicts can no longer be trusted, so that all are judged again. */
const ENGINE = 4;
/** These name a shell, a terminal or a CI job. They count only if the project asks for them by name. */
const BOOKKEEPING_VARIABLE =
  /^(_|SHLVL|OLDPWD|HOSTNAME|INVOCATION_ID|JOURNAL_STREAM|WINDOWID|INIT_CWD|.*_(SESSION|WINDOW|PANE)(_ID)?|(SSH|TMUX|VSCODE|GITHUB|ACTIONS|RUNNER|CI|GITLAB|npm)_.*)$/;
/** The working copy sets its own, or withholds them. */
const REPLACED_VARIABLE =
  /^(PATH|PWD|TMPDIR|VIRTUAL_ENV|PYTEST_XDIST_.*|PYTEST_CURRENT_TEST|GEMINI_API_KEY|GOOGLE_API_KEY|MUTSIEVE_.*)$/;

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
    if (used.has(folderOf(path))) return true;
    if (BOOKKEEPING.test(path) || EDITOR_FILE.test(path)) return false;
    return (
      !TEXT_FORMAT.test(basename(path)) || codeFolders.some((folder) => isWithin(path, folder))
    );
  });
}

/** A new or removed file of any kind may be one that the tests look for. */
export function changesToAssess(
  before: Snapshot,
  project: ProjectFiles,
  touched: readonly string[],
): Change["paths"] {
  const { snapshot } = project;
  const kindOf = (path: string) =>
    path in before ? (path in snapshot ? "edited" : "removed") : "added";
  const added = changedPaths(before, snapshot).filter(
    (path) =>
      kindOf(path) !== "edited" && !isReport(path, before, snapshot) && path !== ACCEPTED_FILE,
  );
  const paths = relevantChanges(before, project, [...touched, ...added]);
  return new Map(paths.map((path) => [path, kindOf(path)]));
}

/** Such a file is not copied, so after an edit during a run nobody knows which version was used. */
function outsideDigest(path: string, startedAt: string): string {
  if (isFolder(path)) return digest(listFolder(path));
  if (!isFile(path)) return "";
  const { size, mtimeMs } = statSync(path);
  if (mtimeMs > Date.parse(startedAt)) return `edited ${startedAt}`;
  return size > LARGEST_DIGESTED_BYTES ? `${size} ${mtimeMs}` : digestFile(path);
}

/** A digest of all that decides verdicts besides the project's own files. It holds no path. */
export function setupDigest(
  project: Project,
  suite: Pick<Suite, "variables" | "outsideModules">,
  options: string[],
  { skipFailing, startedAt }: Pick<RunRecord, "skipFailing" | "startedAt">,
): string {
  const { interpreter, settings } = project;
  // A library, C code or a child program may read any variable unseen.
  const variables = Object.keys(process.env)
    .filter((name) => !BOOKKEEPING_VARIABLE.test(name) || suite.variables.includes(name))
    .filter((name) => !REPLACED_VARIABLE.test(name))
    .sort();
  return digest(
    ENGINE,
    readPytestSettings(project.root),
    project.mutmutSettings.onlyCoveredLines,
    settings.do_not_copy,
    [
      project.layout.tests.command,
      project.layout.tests.folder,
      settings.env,
      settings.reset_command,
    ],
    interpreter.version,
    [...interpreter.packages].sort(),
    options,
    skipFailing,
    [project.mutmutSettings.timeoutMultiplier, project.mutmutSettings.timeoutConstant],
    [settings.timeout_multiplier, settings.timeout_constant, settings.memory_limit_mb],
    variables.map((name) => [name, process.env[name]]),
    suite.outsideModules.map((path) => outsideDigest(path, startedAt)),
  );
}
