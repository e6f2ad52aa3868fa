import { readFileSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { unique } from "../../model/collections.js";
import { isSettingsFile } from "../../project/config-files.js";
import type { ProjectFiles } from "../../project/project.js";
import { isReport } from "../../project/snapshot.js";
import { scanTree } from "../../project/tree.js";
import { isFile, isWithin, modifiedAt, readText } from "../../system/files.js";
import type { Leftovers } from "./leftovers.js";

/** Unlike the time of modification, this moves when an older file is put in a file's place. */
function changedAt(path: string): number {
  const status = statSync(path, { throwIfNoEntry: false });
  return status ? Math.max(status.mtimeMs, status.ctimeMs) : 0;
}

/** The code, the settings, and the data that lies beside code. */
function inputsOf({ tree, layout, snapshot }: ProjectFiles): string[] {
  const folders = unique([...layout.sources, ...layout.testFiles].map(dirname)).filter(
    (folder) => folder !== ".",
  );
  const isData = (path: string) =>
    folders.some((folder) => isWithin(path, folder)) && !isReport(path, snapshot);
  return [...tree.entries]
    .filter(
      ([path, { kind }]) =>
        kind === "file" && (path.endsWith(".py") || isSettingsFile(path) || isData(path)),
    )
    .map(([path]) => path);
}

/** mutmut 3 keeps each line of a source in the file that it generates, but may rename functions. */
function holdsSource(generated: string, source: string): boolean {
  const lines = (path: string) => (readText(path) ?? "").split(/[\r\n]/).map((line) => line.trim());
  const kept = new Set(lines(generated));
  return lines(source).every((line) => !line || kept.has(line) || /^(async\s+)?def\s/.test(line));
}

/** Compares with mutmut 3's copies, since a checkout or a restored cache makes times meaningless. */
function differingFromCopies({ root, layout }: ProjectFiles, folder: string): string[] {
  const sources = new Set(layout.sources);
  const isSame = (path: string) => {
    const [copy, own] = [join(folder, path), join(root, path)];
    if (!isFile(own)) return false;
    if (isFile(`${copy}.meta`)) return !sources.has(path) || holdsSource(copy, own);
    return readFileSync(copy).equals(readFileSync(own));
  };
  return [...scanTree(folder, "", []).entries]
    .filter(([path, { kind }]) => kind === "file" && path.endsWith(".py") && !isSame(path))
    .map(([path]) => path);
}

/**
 * The files that may have changed after mutmut gave one of its verdicts. mutmut keeps old kills
 * when it runs again, even if the tests have changed, so its first run is what counts.
 */
export function changedSinceLeftovers(
  project: ProjectFiles,
  { major, path, writtenAt }: Leftovers,
): string[] {
  const { root, layout } = project;
  // A file system that does not record creation gives 0.
  const began = Math.min(statSync(path).birthtimeMs || writtenAt, writtenAt);
  const isNewer = (file: string, than: number) => changedAt(join(root, file)) > than;
  if (major === 3) {
    const newer = inputsOf(project).filter((file) => isNewer(file, began));
    return unique([...newer, ...differingFromCopies(project, path)]);
  }
  // mutmut 2 works in the project itself, so its own run rewrites the sources and the tests' data.
  const sources = new Set(layout.sources);
  const isRewritten = (file: string) =>
    sources.has(file) || !(file.endsWith(".py") || isSettingsFile(file));
  const testFolders = unique(layout.testFiles.map(dirname)).filter((folder) => folder !== ".");
  return [
    ...inputsOf(project).filter((file) => isNewer(file, isRewritten(file) ? writtenAt : began)),
    // Deleting a test leaves no trace but the time of its folder.
    ...testFolders.filter((folder) => (modifiedAt(join(root, folder)) ?? 0) > writtenAt),
  ];
}
