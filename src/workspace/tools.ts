import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Context } from "../model/context.js";
import type { Interpreter } from "../project/interpreter.js";
import { cacheFolder } from "../system/cache.js";
import { isFile, listFolder, readText } from "../system/files.js";
import { installInCache } from "./installer.js";

/** What mutsieve installs in its cache when the project's environment lacks it. */
export const TESTED_VERSIONS = {
  mutmut: "3.10.0",
  pytest: "9.2.0",
  hypothesis: "6.177.3",
  coverage: "7.18.0",
  "pytest-django": "4.14.0",
  ruff: "0.17.8",
} as const;
export type ToolName = keyof typeof TESTED_VERSIONS;
export const TOOL_NAMES = Object.keys(TESTED_VERSIONS) as ToolName[];

export interface Tool {
  version: string;
  /** Where mutsieve keeps it. Absent when the environment has its own. */
  folder?: string;
}

const majorOf = (version: string) => version.split(".")[0];

/**
 * The tool that would be used, whether or not it is installed yet. Given `like`, the environment's
 * own serves only if it has the same major version.
 */
export function chooseTool(interpreter: Interpreter, name: ToolName, like?: string): Tool {
  const own = interpreter.packages.get(name);
  if (own !== undefined && (like === undefined || majorOf(own) === majorOf(like)))
    return { version: own };
  const version = like ?? TESTED_VERSIONS[name];
  return { version, folder: join(cacheFolder("tools"), `${name}-${version}-${interpreter.tag}`) };
}

/** Quick enough for every run. A cleaner of caches may have left the folders and taken the files. */
function isInstalled(name: ToolName, version: string, folder: string): boolean {
  return isFile(join(folder, `${name.replaceAll("-", "_")}-${version}.dist-info`, "RECORD"));
}

function hasAllFiles(folder: string, metadata: string): boolean {
  const record = readText(join(folder, metadata, "RECORD"));
  if (record === undefined) return false;
  // Bytecode has no hash. pip lists a script by its place before it was moved into the folder.
  const listed = record.matchAll(/^(?:(?:\.\.\/)+(?=bin\/))?([^.",\n][^",\n]*),sha256=/gm);
  return [...listed].every(([, path = ""]) => existsSync(join(folder, path)));
}

/** Whether the environment has the tool, or the cache has every file of it and its dependencies. */
export function isWhole(name: ToolName, { version, folder }: Tool): boolean {
  if (folder === undefined) return true;
  const packages = listFolder(folder).filter((entry) => entry.endsWith(".dist-info"));
  return isInstalled(name, version, folder) && packages.every((each) => hasAllFiles(folder, each));
}

/** The environment's own tool, or a tested version in the cache. The environment never changes. */
export async function ensureTool(
  interpreter: Interpreter,
  name: ToolName,
  context: Context,
  like?: string,
): Promise<Tool> {
  const tool = chooseTool(interpreter, name, like);
  const { version, folder } = tool;
  if (folder !== undefined && !isInstalled(name, version, folder))
    await installInCache(interpreter, { name, version, folder }, context);
  return tool;
}

export interface PreparedTool extends Tool {
  name: ToolName;
  source: "environment" | "cache" | "installed";
}

/** The tool as a run would choose it: mutants come from a mutmut of the tested major version. */
export function toolForRuns(interpreter: Interpreter, name: ToolName): Tool {
  return chooseTool(interpreter, name, name === "mutmut" ? TESTED_VERSIONS.mutmut : undefined);
}

/** As `ensureTool`, but it looks for every file, and so mends a damaged tool too. */
export async function prepareTool(
  interpreter: Interpreter,
  name: ToolName,
  context: Context,
): Promise<PreparedTool> {
  const { version, folder } = toolForRuns(interpreter, name);
  if (folder === undefined) return { name, version, source: "environment" };
  const tool = { name, version, folder };
  if (isWhole(name, tool)) return { ...tool, source: "cache" };
  await installInCache(interpreter, tool, context);
  return { ...tool, source: "installed" };
}
