import { realpathSync } from "node:fs";
import { dirname, isAbsolute, join, resolve } from "node:path";
import which from "which";
import { z } from "zod";
import type { Context } from "../model/context.js";
import { digest } from "../model/digest.js";
import { MutsieveError } from "../model/errors.js";
import { quotedTail } from "../model/wording.js";
import { cacheFolder } from "../system/cache.js";
import { listFolder, modifiedAt, readJson, readText, writeAtomically } from "../system/files.js";
import { withHelper } from "../system/helper.js";
import { runProcess } from "../system/process.js";
import {
  type Ask,
  isCondaBase,
  managedEnvironment,
  uvEnvironment,
  uvWorkspace,
} from "./environments.js";

const OLDEST_PYTEST = 7;

const probeSchema = z.object({
  executable: z.string(),
  baseExecutable: z.string(),
  prefix: z.string(),
  version: z.string(),
  /** Packages built for one tag work with every interpreter that has it. */
  tag: z.string(),
  libraryFolder: z.string(),
  siteFolders: z.array(z.string()),
  canFork: z.boolean(),
});

export interface Interpreter extends z.infer<typeof probeSchema> {
  /** How it was chosen, in words. */
  origin: string;
  /** The versions of the installed packages, by normalised name. */
  packages: Map<string, string>;
}

export interface InterpreterChoice {
  python?: string;
  venv?: string;
}

type Found = { path: string; origin: string };

/** The absolute path of a program, given its name on the PATH or a path to it. */
export function findOnPath(name: string): string | undefined {
  const path = which.sync(name, { nothrow: true });
  return path === null ? undefined : resolve(path);
}

function pythonIn(environment: string | undefined, origin: string): Found | undefined {
  if (!environment) return undefined;
  const path = ["python", "python3"]
    .map((name) => resolve(environment, "bin", name))
    .find(findOnPath);
  return path ? { path, origin } : undefined;
}

function chosen(root: string, { python, venv }: InterpreterChoice): Found | undefined {
  if (python !== undefined && venv !== undefined) {
    throw new MutsieveError(
      "Both an interpreter and an environment were given.",
      "Give only one of --python and --venv.",
    );
  }
  if (python !== undefined) {
    const path = python.includes("/")
      ? [resolve(python), resolve(root, python)].find(findOnPath)
      : findOnPath(python);
    if (path) return { path, origin: "chosen" };
    throw new MutsieveError(
      `The interpreter ${python} was not found.`,
      "Give the path of a Python executable.",
    );
  }
  if (venv === undefined) return undefined;
  const found = pythonIn(resolve(root, venv), "chosen") ?? pythonIn(venv, "chosen");
  if (found) return found;
  throw new MutsieveError(
    `${venv} is not a virtual environment: it has no bin/python.`,
    "Give the environment's own folder, such as .venv.",
  );
}

/** `python` runs the supervisor. */
function askIn(root: string, python: string, { signal }: Context): Ask {
  return async (name, ...args) => {
    const program = findOnPath(name);
    if (!program) return [];
    let answer = "";
    const { code } = await runProcess([program, ...args], {
      ...{ python, cwd: root, signal },
      // A manager would answer with the active environment, which by now can only be conda's base.
      env: { ...process.env, CONDA_PREFIX: undefined },
      onOutput: (text, stream) => {
        if (stream === "stdout") answer += text;
      },
    });
    return code === 0 ? answer.split("\n").filter((line) => isAbsolute(line)) : [];
  };
}

async function locate(root: string, choice: InterpreterChoice, context: Context): Promise<Found> {
  const workspace = uvWorkspace(root);
  const conda = pythonIn(process.env.CONDA_PREFIX, "the active conda environment");
  const nearby =
    chosen(root, choice) ??
    pythonIn(uvEnvironment(root), "UV_PROJECT_ENVIRONMENT") ??
    pythonIn(join(root, ".venv"), "the project's .venv") ??
    pythonIn(join(root, "venv"), "the project's venv") ??
    pythonIn(workspace && join(workspace, ".venv"), "the uv workspace's .venv") ??
    pythonIn(process.env.VIRTUAL_ENV, "the active virtual environment") ??
    (isCondaBase() ? undefined : conda);
  if (nearby) return nearby;
  const system = findOnPath("python3") ?? findOnPath("python") ?? conda?.path;
  const ask: Ask = system ? askIn(root, system, context) : async () => [];
  const managed = await managedEnvironment(root, ask);
  const found =
    (managed && pythonIn(managed.folder, managed.origin)) ??
    conda ??
    (system && { path: system, origin: "found on PATH" });
  if (found) return found;
  throw new MutsieveError(
    "No Python interpreter was found.",
    "Install Python 3.10 or later, or name one with --python or --venv.",
  );
}

/** Starting Python would double the time of a run with nothing to do, so its answer is cached. */
function probeCachePath(path: string): string | undefined {
  const configuration = readText(join(dirname(dirname(path)), "pyvenv.cfg"));
  if (configuration === undefined) return undefined; // It may be a shim that picks a version.
  const key = digest(path, configuration, realpathSync(path), modifiedAt(path), process.env.HOME);
  return join(cacheFolder("interpreters"), `${key}.json`);
}

async function probe(
  path: string,
  root: string,
  context: Context,
): Promise<z.infer<typeof probeSchema>> {
  const cachePath = probeCachePath(path);
  const cached = cachePath && readJson(cachePath, probeSchema);
  if (cached) return cached;
  const facts = await withHelper(
    "probe",
    { python: path, flags: [], cwd: root, signal: context.signal },
    async (helper) => {
      const reply = await helper.receive(probeSchema);
      if (reply) return reply;
      throw new MutsieveError(
        `${path} is not a working Python 3.10 or later:\n${quotedTail((await helper.process.ended).output, 5)}`,
        "Name another interpreter with --python or --venv.",
      );
    },
  );
  if (cachePath) writeAtomically(cachePath, JSON.stringify(facts));
  return facts;
}

export function installedPackages(siteFolders: string[]): Map<string, string> {
  const packages = new Map<string, string>();
  for (const entry of siteFolders.flatMap(listFolder)) {
    const [, name, version] = /^([^-]+)(?:-([^-]+))?.*\.(?:dist|egg)-info$/.exec(entry) ?? [];
    const normalised = name?.toLowerCase().replace(/[_.]+/g, "-");
    if (normalised && !packages.has(normalised)) packages.set(normalised, version ?? "");
  }
  return packages;
}

/** Throws if the environment's own pytest is one that mutsieve cannot drive. */
export function checkPytest({ packages, executable }: Interpreter): void {
  const version = packages.get("pytest") ?? "";
  // A pytest built from a checkout with no tags calls itself 0.1.dev.
  if (!/^[1-9]/.test(version) || Number.parseInt(version, 10) >= OLDEST_PYTEST) return;
  throw new MutsieveError(
    `The project's environment has pytest ${version}, and mutsieve needs pytest ${OLDEST_PYTEST}.0 or later.`,
    `Upgrade it: ${executable} -m pip install "pytest>=${OLDEST_PYTEST}"`,
  );
}

export async function findInterpreter(
  root: string,
  choice: InterpreterChoice,
  context: Context,
): Promise<Interpreter> {
  if (process.platform === "win32") {
    throw new MutsieveError(
      "mutsieve does not run on Windows itself.",
      "Run it in WSL, or in a Linux container.",
    );
  }
  const { path, origin } = await locate(root, choice, context);
  const facts = await probe(path, root, context);
  return { ...facts, origin, packages: installedPackages(facts.siteFolders) };
}
