import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { isFolder } from "../system/files.js";
import { folderInRepository } from "./git.js";
import { MARKERS } from "./root.js";

/** The top of the repository that holds a folder, or else that folder. */
export function repositoryTop(folder: string): string {
  return resolve(folder, folderInRepository(folder).replace(/[^/]+/g, ".."));
}

/**
 * What `mcp --project backend` means. A client's file names the project from the top of the
 * repository, and the client starts the server in whichever subfolder it was started in.
 */
export function servedFolder(given: string, here = process.cwd()): string {
  const isProjectHere = MARKERS.some((marker) => existsSync(join(here, given, marker)));
  const fromTop = resolve(repositoryTop(here), given);
  return /^(\/|\.\.?(\/|$))/.test(given) || isProjectHere || !isFolder(fromTop) ? given : fromTop;
}
