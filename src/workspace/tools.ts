import { mkdtempSync, renameSync } from "node:fs";
import { join } from "node:path";
import type { Context } from "../model/context.js";
import { MutsieveError } from "../model/errors.js";
import { quotedTail } from "../model/wording.js";
import { findOnPath, type Interpreter } from "../project/interpreter.js";
import { cacheFolder } from "../system/cache.js";
import { isFolder, listFolder, modifiedAt, remove } from "../system/files.js";
import { type Ending, runProcess } from "../system/process.js";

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

const ABANDONED_AFTER_MS = 3_600_000;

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

async function install(
  interpreter: Interpreter,
  requirement: string,
  staging: string,
  context: Context,
): Promise<Ending> {
  const python = interpreter.executable;
  // A pip setting that aims at the user's environment must not apply.
  const env = { ...process.env, PIP_USER: "0", PIP_REQUIRE_VIRTUALENV: "0" };
  const run = (command: string[]) =>
    runProcess(command, { python, cwd: staging, env, signal: context.signal });
  const target = ["--quiet", "--target", join(staging, "packages"), requirement];
  const uv = findOnPath("uv");
  const byUv =
    uv && (await run([uv, "pip", "install", "--compile-bytecode", "--python", python, ...target]));
  if (byUv && byUv.code === 0) return byUv;
  const pip = ["-m", "pip", "install", "--disable-pip-version-check", "--retries", "2", ...target];
  if (interpreter.packages.has("pip")) return run([python, ...pip]);
  const created = await run([python, "-m", "venv", join(staging, "pip")]);
  return created.code === 0
    ? run([join(staging, "pip", "bin", "python"), ...pip])
    : byUv || created;
}

function removeAbandonedInstalls(tools: string): void {
  for (const name of listFolder(tools).filter((each) => each.startsWith("installing-"))) {
    if (Date.now() - (modifiedAt(join(tools, name)) ?? 0) > ABANDONED_AFTER_MS)
      remove(join(tools, name));
  }
}

/** The environment's own tool, or a tested version in the cache. The environment never changes. */
export async function ensureTool(
  interpreter: Interpreter,
  name: ToolName,
  context: Context,
  like?: string,
): Promise<Tool> {
  const tool = chooseTool(interpreter, name, like);
  if (tool.folder === undefined || isFolder(tool.folder)) return tool;
  const tools = cacheFolder("tools");
  context.onNotice?.(
    `Installing ${name} ${tool.version} in ${tools}, as the project's environment does not have it.`,
  );
  removeAbandonedInstalls(tools);
  const staging = mkdtempSync(join(tools, "installing-"));
  try {
    const { code, output } = await install(
      interpreter,
      `${name}==${tool.version}`,
      staging,
      context,
    );
    if (code !== 0) {
      throw new MutsieveError(
        `Could not install ${name} ${tool.version}:\n${quotedTail(output, 8)}`,
        `Check the network and run again, or install ${name} in the project's environment.`,
      );
    }
    // The folder appears whole or not at all, so two installs can race.
    renameSync(join(staging, "packages"), tool.folder);
  } catch (error) {
    if (!isFolder(tool.folder)) throw error;
  } finally {
    remove(staging);
  }
  return tool;
}
