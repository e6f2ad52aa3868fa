// What the benchmark and the matrix share: running commands, and Python environments.
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";

export const REPOSITORY = fileURLToPath(new URL("..", import.meta.url));
export const COMMAND = join(REPOSITORY, "dist/bin/mutsieve.js");
/** From `npm run setup`. */
export const UV = join(REPOSITORY, ".tools/lint/bin/uv");

export function run([program, ...args], options = {}) {
  return execa(program, args, {
    stdin: options.input === undefined ? "ignore" : "pipe",
    maxBuffer: 1 << 30,
    ...options,
  });
}

/** A folder that is removed when the process ends. */
export function scratchFolder(prefix) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), prefix)));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export function install(python, packages) {
  return run([
    UV,
    "pip",
    "install",
    "--quiet",
    "--compile-bytecode",
    "--python",
    python,
    ...packages,
  ]);
}

/** Makes a virtual environment with no pip, and returns its interpreter. */
export async function makeEnvironment(folder, packages, base = "python3") {
  const python = join(folder, "bin/python");
  await run([UV, "venv", "--quiet", "--python", base, folder]);
  if (packages.length > 0) await install(python, packages);
  return python;
}
