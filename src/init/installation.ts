// How this copy of mutsieve was installed, so that a client or a CI job can get the same one.
import { dirname, isAbsolute, join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { z } from "zod";
import { VERSION } from "../model/version.js";
import { findOnPath } from "../project/interpreter.js";
import type { Project } from "../project/project.js";
import { isFile, isFolder, isWithin, readJson } from "../system/files.js";
import { packageFile } from "../system/package-files.js";

/** Where `uvx`, `pipx run` and `npx` keep what they run. */
const TEMPORARY_PLACE = /\/(\.cache|Caches|archive-v\d+|_npx)\//;
const SCRIPT = fileURLToPath(packageFile("bin/mutsieve.js"));
const METADATA = fileURLToPath(packageFile(`../../../mutsieve-${VERSION}.dist-info`));

const directUrlSchema = z.object({
  url: z.string(),
  vcs_info: z.object({ vcs: z.string(), commit_id: z.string() }).optional(),
});

/** The requirement that installs this very wheel again. The npm package has none. */
export function ownRequirement(metadata = METADATA): string | undefined {
  if (!isFolder(metadata)) return undefined;
  const origin = readJson(join(metadata, "direct_url.json"), directUrlSchema);
  if (!origin) return `mutsieve==${VERSION}`;
  const { url, vcs_info: source } = origin;
  return source ? `${source.vcs}+${url}@${source.commit_id}` : url;
}

export function isLocal(requirement: string): boolean {
  return /^([./~]|(\w+\+)?file:)/.test(requirement);
}

/** A command's words. The first is a name on the PATH, a path in the project, or an absolute path. */
export type Launch = [string, ...string[]];

function fetching(requirement: string): Launch {
  return findOnPath("pipx") && !findOnPath("uvx")
    ? ["pipx", "run", "--spec", requirement, "mutsieve"]
    : ["uvx", "--from", requirement, "mutsieve"];
}

/** The command that starts mutsieve later too, and on another machine where that can be. */
export function launchCommand({ root, interpreter }: Project, from: string | undefined): Launch {
  if (from !== undefined) return fetching(from);
  const inEnvironment = join(dirname(interpreter.executable), "mutsieve");
  if (interpreter.packages.has("mutsieve") && isFile(inEnvironment))
    return [isWithin(inEnvironment, root) ? relative(root, inEnvironment) : inEnvironment];
  const onPath = findOnPath("mutsieve");
  if (onPath && !TEMPORARY_PLACE.test(onPath)) return ["mutsieve"];
  const own = TEMPORARY_PLACE.test(SCRIPT) ? ownRequirement() : undefined;
  return own ? fetching(own) : [process.execPath, SCRIPT];
}

export function namesThisMachine(words: string[]): boolean {
  return words.some((word) => isAbsolute(word) || /^(\w+\+)?file:/.test(word));
}
