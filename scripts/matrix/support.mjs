// What the cases share: folders, machines that lack things, the two packages, and the main job.
import assert from "node:assert/strict";
import {
  appendFileSync,
  chmodSync,
  cpSync,
  mkdirSync,
  readdirSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import which from "which";
import { makeEnvironment, REPOSITORY, run, scratchFolder, UV } from "../commands.mjs";

export const GIT_URL = `git+file://${REPOSITORY.replace(/\/$/, "")}`;
/** What any machine has. There is no Node, compiler or make among them. */
const BASIC_PROGRAMS = "sh bash env git uname sed basename dirname realpath tr".split(" ");

const folder = scratchFolder("matrix-");
chmodSync(folder, 0o755);
process.env.MUTSIEVE_CACHE_DIR = join(folder, "cache");
// `npm run` passes on its own settings, and they would apply to the npm under test.
for (const name of Object.keys(process.env)) {
  if (/^(VIRTUAL_ENV|CONDA_PREFIX|npm_(?!config_registry).*)$/.test(name)) delete process.env[name];
}

/** `make`, called at most once for the same arguments. */
export function once(make) {
  const made = new Map();
  return (...args) => {
    if (!made.has(args.join())) made.set(args.join(), make(...args));
    return made.get(args.join());
  };
}

let folders = 0;
export function newFolder() {
  const path = join(folder, String(++folders));
  mkdirSync(path);
  return path;
}

export function demo() {
  const root = newFolder();
  cpSync(join(REPOSITORY, "fixtures/demo"), root, {
    recursive: true,
    filter: (path) => !path.endsWith(".mutsieve"),
  });
  return root;
}

export function git(args, options) {
  return run(["git", "-c", "user.name=matrix", "-c", "user.email=m@example.com", ...args], options);
}

export async function commitAll(cwd) {
  for (const args of [["init"], ["add", "."], ["commit", "-m", "Change"]]) await git(args, { cwd });
}

/** Adds a function with two mutants, both material, and no test. */
export function addFunction(root) {
  appendFileSync(join(root, "src/parcels/pricing.py"), "\n\ndef tax(x):\n    return x + 5\n");
}

export function addItsTest(root) {
  const test = "from parcels.pricing import tax\n\n\ndef test_tax():\n    assert tax(1) == 6\n";
  writeFileSync(join(root, "tests/test_tax.py"), test);
}

export const fromCondaForge = once(async (wanted) => {
  const prefix = join(newFolder(), "env");
  await run(["micromamba", "create", "-qy", "-p", prefix, "-c", "conda-forge", wanted]);
  return prefix;
});

/** The path of a program from PyPI, in an environment of its own. */
export const fromPyPI = once(async (name) => {
  const environment = newFolder();
  await makeEnvironment(environment, [name]);
  return join(environment, "bin", name);
});

const systemPython = once(async () => {
  return (await run(["python3", "-c", "import sys; print(sys.executable)"])).stdout;
});

/** A PATH with Python, the basic programs, and `programs`: paths by name. */
export async function pathWith(programs = {}) {
  const bin = newFolder();
  const basic = Object.fromEntries(BASIC_PROGRAMS.map((name) => [name, which.sync(name)]));
  for (const [name, path] of Object.entries({
    ...basic,
    python3: await systemPython(),
    ...programs,
  }))
    symlinkSync(path, join(bin, name));
  return bin;
}

export const withUv = async () => ({
  PATH: await pathWith({ uv: UV, uvx: join(dirname(UV), "uvx") }),
});

export const before = (path, ...first) => [...first, path].join(delimiter);

/** The file that `MATRIX_PACKAGES` holds, as in a release, or else the one that `build` makes. */
async function packageFile(extension, build) {
  const home = process.env.MATRIX_PACKAGES ?? newFolder();
  if (!process.env.MATRIX_PACKAGES) await run([...build, home], { cwd: REPOSITORY });
  return join(
    home,
    readdirSync(home).find((name) => name.endsWith(extension)),
  );
}

export const wheel = once(() => packageFile(".whl", [UV, "build", "--wheel", "--out-dir"]));
export const sdist = once(() => packageFile(".tar.gz", [UV, "build", "--sdist", "--out-dir"]));
export const tarball = once(() => packageFile(".tgz", ["npm", "pack", "--pack-destination"]));

/** The main job on the demo. Returns the files of the run. */
export async function expectRun(command, { cwd = demo(), args = [], ...options } = {}) {
  const answer = (...words) => run([...command, ...words, "--json"], { cwd, ...options });
  const { files, notMutated, survivors } = JSON.parse((await answer("run", ...args)).stdout);
  const { killed, survived } = files.find(({ file }) => file.endsWith("pricing.py")).counts;
  assert.deepEqual({ killed, survived, notMutated }, { killed: 8, survived: 14, notMutated: [] });
  assert.equal(survivors[0].tier, "material");
  return files;
}

export async function expectKill(command, options) {
  assert.match(
    (await run([...command, "kill", "--json", "--dry-run"], options)).stdout,
    /def test_/,
  );
}

/** A real MCP client has the project's tests run. */
export async function expectServer([command, ...args], { cwd, env }) {
  const client = new Client({ name: "matrix", version: "1" });
  await client.connect(
    new StdioClientTransport({ command, args, cwd, env: { ...process.env, ...env } }),
  );
  try {
    const { isError, content } = await client.callTool({ name: "run_tests", arguments: {} });
    assert(!isError && /passed/.test(content[0].text), content[0].text);
  } finally {
    await client.close();
  }
}

/** The main job, then `kill` and a call over MCP. */
export async function expectLoop(command, { cwd = demo(), args = [], ...options } = {}) {
  const files = await expectRun(command, { cwd, args, ...options });
  await expectKill(command, { cwd, ...options });
  await expectServer([...command, "mcp", ...args], { cwd, ...options });
  return files;
}

/** The detail of one of `doctor`'s checks. */
export async function doctorSays(command, name, options) {
  const { stdout } = await run([...command, "doctor", "--json"], options);
  return JSON.parse(stdout).checks.find((check) => check.name === name).detail;
}
