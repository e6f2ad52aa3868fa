import {
  mkdirSync,
  readFileSync,
  realpathSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import { digest } from "../model/digest.js";
import type { Interpreter } from "../project/interpreter.js";
import { isFile, listFolder, modifiedAt, readText, remove } from "../system/files.js";
import { HELPERS_FOLDER } from "../system/process.js";

const PACKAGE = join(HELPERS_FOLDER, "mutsieve");
/** From 3.15 Python runs the .start file in place of the .pth file's import line (PEP 829). */
const STARTUP_FILES = {
  "mutsieve.pth": "import _mutsieve.bootstrap as b; b.start()\n",
  "mutsieve.start": "_mutsieve.bootstrap:start\n",
};
const LARGEST_SCRIPT_BYTES = 64_000;
const LONGEST_SHEBANG = 120;
const OWN_ENTRIES = new Set(["bin", "lib", "lib64", "pyvenv.cfg"]);
/** Python would put the packages in these on its path, before the working copy. */
const PYTHON_LIBRARY = /^(python|pypy)/;
/** The plain form, and the form that installers use for long paths and paths with spaces. */
const PYTHON_SHEBANG = /^#!(\/bin\/sh\n'''exec' [^\n]*\n' '''|[^\n]*python[^\n]*)\n/;

/** Gives the environment's console scripts the overlay's interpreter, and links its other programs. */
function mirrorScripts(from: string, to: string): void {
  const python = join(to, "python");
  const shebang =
    /\s/.test(python) || python.length > LONGEST_SHEBANG ? "/usr/bin/env python" : python;
  for (const name of listFolder(from)) {
    const path = join(from, name);
    if (/^(python[\d.]*t?|activate.*)$/i.test(name) || !isFile(path)) continue;
    const script = statSync(path).size <= LARGEST_SCRIPT_BYTES ? readFileSync(path, "latin1") : "";
    const found = PYTHON_SHEBANG.exec(script);
    if (!found) symlinkSync(path, join(to, name));
    else {
      const body = Buffer.from(script.slice(found[0].length), "latin1");
      writeFileSync(join(to, name), Buffer.concat([Buffer.from(`#!${shebang}\n`), body]), {
        mode: 0o755,
      });
    }
  }
}

/**
 * Makes a virtual environment with no packages of its own, whose start-up hook runs
 * `bootstrap.py`. Children of a test use `sys.executable` or PATH, so they too import from the
 * working copy, even with an empty environment or `-I`.
 */
export function ensureOverlay(folder: string, interpreter: Interpreter): string {
  const scripts = dirname(interpreter.executable);
  const python = join(folder, "bin", "python");
  const { baseExecutable, libraryFolder, prefix } = interpreter;
  const hook = [PACKAGE, ...Object.values(STARTUP_FILES)];
  const libraries = join(prefix, "lib");
  const times = [scripts, libraries].map(modifiedAt);
  const key = digest(baseExecutable, libraryFolder, scripts, times, ...hook);
  const configuration = `home = ${dirname(baseExecutable)}\ninclude-system-site-packages = false\nversion = ${interpreter.version}\nmutsieve = ${key}\n`;
  if (readText(join(folder, "pyvenv.cfg")) === configuration) return python;

  remove(folder);
  const site = join(folder, "lib", libraryFolder, "site-packages");
  mkdirSync(site, { recursive: true });
  mkdirSync(dirname(python));
  for (const name of new Set(["python", "python3", libraryFolder, basename(baseExecutable)])) {
    if (name.startsWith("python")) symlinkSync(baseExecutable, join(folder, "bin", name));
  }
  symlinkSync("lib", join(folder, "lib64"));
  symlinkSync(realpathSync(PACKAGE), join(site, "_mutsieve"));
  for (const [name, text] of Object.entries(STARTUP_FILES)) writeFileSync(join(site, name), text);
  if (!["/usr/bin", "/bin"].includes(scripts)) mirrorScripts(scripts, dirname(python));
  for (const name of listFolder(prefix).filter((entry) => !OWN_ENTRIES.has(entry))) {
    symlinkSync(join(prefix, name), join(folder, name));
  }
  // conda keeps shared libraries there, and code finds them from `sys.prefix`.
  for (const name of listFolder(libraries).filter((entry) => !PYTHON_LIBRARY.test(entry))) {
    symlinkSync(join(libraries, name), join(folder, "lib", name));
  }
  writeFileSync(join(folder, "pyvenv.cfg"), configuration);
  return python;
}
