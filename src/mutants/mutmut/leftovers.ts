import { join, resolve } from "node:path";
import type { Context } from "../../model/context.js";
import { digest } from "../../model/digest.js";
import type { SourceFile } from "../../model/outline.js";
import type { Project, ProjectFiles } from "../../project/project.js";
import { workspaceFolder } from "../../system/cache.js";
import { modifiedAt } from "../../system/files.js";
import { ensureTool } from "../../workspace/tools.js";
import { MUTMUT_2 } from "./command.js";
import { CACHE_FILE_2, readState2 } from "./state2.js";
import { type MutmutResults, readState3 } from "./state3.js";

/** Raise it to have results that an earlier mutsieve imported read again. */
const STAMP_FORMAT = 2;

/** What a user's own `mutmut run` left in the project. */
export interface Leftovers {
  major: 2 | 3;
  path: string;
  /** When mutmut last wrote a verdict. */
  writtenAt: number;
  /** Changes when mutmut runs again. */
  stamp: string;
}

/** The newer, if both mutmut 2 and mutmut 3 have run here. */
export function findLeftovers({
  root,
  layout,
  mutmutSettings,
}: ProjectFiles): Leftovers | undefined {
  const folder = resolve(root, mutmutSettings.mutantsFolder);
  const time3 = layout.sources.reduce(
    (newest, path) => Math.max(newest, modifiedAt(join(folder, `${path}.meta`)) ?? 0),
    0,
  );
  const time2 = modifiedAt(join(root, CACHE_FILE_2)) ?? 0;
  const stamp = digest(STAMP_FORMAT, time2, time3);
  if (time2 > time3) return { major: 2, path: join(root, CACHE_FILE_2), writtenAt: time2, stamp };
  return time3 > 0 ? { major: 3, path: folder, writtenAt: time3, stamp } : undefined;
}

export async function readLeftovers(
  { root, interpreter }: Project,
  { major, path }: Leftovers,
  files: SourceFile[],
  context: Context,
): Promise<MutmutResults> {
  if (major === 3) return readState3(path, files, interpreter.executable, context);
  const mutmut = await ensureTool(interpreter, "mutmut", context, MUTMUT_2);
  return readState2(
    { cachePath: path, scratch: join(workspaceFolder(root), "staging"), interpreter, mutmut },
    files,
    context,
  );
}
