import { existsSync, lstatSync, rmdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { z } from "zod";
import { isSqlite } from "../databases/sqlite.js";
import { operation, projectInput } from "../model/operation.js";
import { CACHE_FILE_2 } from "../mutants/mutmut/state2.js";
import { readMutmutSettings } from "../project/mutmut-settings.js";
import { findRoot } from "../project/root.js";
import { isMutmutOutput } from "../project/tree.js";
import { STORE_FOLDER } from "../store/database.js";
import { withLock } from "../store/lock.js";
import { workspacePath } from "../system/cache.js";
import { isWithin, listFolder, remove } from "../system/files.js";
import { removeForcibly } from "../workspace/mirror.js";

const STORE_FILES = /^(results\.db(-wal|-shm|-journal)?|lock)$/;

export const cleanInput = projectInput;
export type CleanInput = z.input<typeof cleanInput>;

export const cleanResult = z.object({
  removed: z.array(z.string()),
  kept: z.array(z.string()).describe("Paths with a familiar name that mutsieve did not recognise."),
});
export type CleanResult = z.infer<typeof cleanResult>;

function removeStore(folder: string): string[] {
  for (const name of listFolder(folder).filter((each) => STORE_FILES.test(each)))
    remove(join(folder, name));
  const foreign = listFolder(folder).filter((name) => name !== ".gitignore");
  if (foreign.length === 0 && lstatSync(folder).isDirectory()) {
    remove(join(folder, ".gitignore"));
    rmdirSync(folder);
  }
  return foreign.map((name) => join(folder, name));
}

/** Removes mutsieve's results and working copies, and what mutmut left in the project. */
export const clean = operation(cleanInput, (input, context) => {
  const root = findRoot(input.project);
  const store = join(root, STORE_FOLDER);
  const hadStore = existsSync(store);
  return withLock(root, context, async (): Promise<CleanResult> => {
    const mutants = resolve(root, readMutmutSettings(root).mutantsFolder);
    const candidates: [path: string, isOurs: (path: string) => boolean][] = [
      [workspacePath(root), () => true],
      [mutants, (path) => path !== root && isWithin(path, root) && isMutmutOutput(path)],
      [join(root, CACHE_FILE_2), isSqlite],
    ];
    const result: CleanResult = { removed: hadStore ? [store] : [], kept: [] };
    for (const [path, isOurs] of candidates.filter(([each]) => existsSync(each))) {
      const isRemoved = isOurs(path);
      if (isRemoved) removeForcibly(path);
      (isRemoved ? result.removed : result.kept).push(path);
    }
    result.kept.push(...removeStore(store));
    return result;
  });
});
