import { existsSync, mkdtempSync, renameSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Context } from "../model/context.js";
import { errorCode, MutsieveError } from "../model/errors.js";
import { quotedTail } from "../model/wording.js";
import { findOnPath, type Interpreter } from "../project/interpreter.js";
import { listFolder, modifiedAt, remove } from "../system/files.js";
import { type Ending, runProcess } from "../system/process.js";

const ABANDONED_AFTER_MS = 3_600_000;

/** uv names itself in `UV` for what it starts, which helps where a client has cut the PATH short. */
function findUv({ executable }: Interpreter): string | undefined {
  const places = [process.env.UV, "uv", join(dirname(executable), "uv")];
  return places.map((place) => place && findOnPath(place)).find(Boolean);
}

/** With uv, and else with pip, which may know of an index that uv has not been told of. */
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
  const uv = findUv(interpreter);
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

/** Installs a package as `folder`. What was there is replaced only once the install has worked. */
export async function installInCache(
  interpreter: Interpreter,
  { name, version, folder }: { name: string; version: string; folder: string },
  context: Context,
): Promise<void> {
  const [tools, isDamaged] = [dirname(folder), existsSync(folder)];
  const why = isDamaged
    ? "some of its files are gone"
    : "the project's environment does not have it";
  context.onNotice?.(`Installing ${name} ${version} in ${tools}, as ${why}.`);
  removeAbandonedInstalls(tools);
  const staging = mkdtempSync(join(tools, "installing-"));
  try {
    const { code, output } = await install(interpreter, `${name}==${version}`, staging, context);
    if (code !== 0) {
      throw new MutsieveError(
        `Could not install ${name} ${version}:\n${quotedTail(output, 8)}`,
        `Check the network and run again, or install ${name} in the project's environment. For a machine with no network, see \`mutsieve prepare --help\`.`,
      );
    }
    if (isDamaged && existsSync(folder)) renameSync(folder, join(staging, "damaged"));
    // The folder appears whole or not at all, so two installs can race.
    renameSync(join(staging, "packages"), folder);
  } catch (error) {
    if (errorCode(error) !== "ENOTEMPTY" && errorCode(error) !== "EEXIST") throw error;
  } finally {
    remove(staging);
  }
}
