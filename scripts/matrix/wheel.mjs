// Each way to install the wheel, on a PATH with no Node and no compiler.
import assert from "node:assert/strict";
import { appendFileSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { REPOSITORY, run, UV } from "../commands.mjs";
import {
  demo,
  doctorSays,
  expectLoop,
  expectRun,
  fromPyPI,
  GIT_URL,
  newFolder,
  pathWith,
  wheel,
} from "./support.mjs";

const withUv = async () => ({ PATH: await pathWith({ uv: UV, uvx: join(dirname(UV), "uvx") }) });

/** Installs with pip in a new environment, which is not activated. Returns the command. */
async function pipInstall(env, environment, ...requirements) {
  await run(["python3", "-m", "venv", environment], { env });
  await run([join(environment, "bin/pip"), "install", ...requirements], { env });
  return [join(environment, "bin/mutsieve")];
}

export const WHEEL_CASES = {
  async "wheel-uvx"() {
    const [command, env] = [["uvx", "--from", await wheel(), "mutsieve"], await withUv()];
    await expectLoop(command, { env });
    // Not the Python of uvx's environment, which could never have the project's packages.
    const { stdout } = await run(["python3", "-c", "import sys; print(sys.executable)"], { env });
    assert((await doctorSays(command, "python", { cwd: demo(), env })).includes(stdout));
  },
  async "wheel-pipx"() {
    const env = { PATH: await pathWith(), PIPX_HOME: newFolder() };
    await expectRun([await fromPyPI("pipx"), "run", "--spec", await wheel(), "mutsieve"], { env });
  },
  async "wheel-pip"() {
    // With a cache of its own, so that the tools are installed by pip too.
    const env = { PATH: await pathWith(), MUTSIEVE_CACHE_DIR: newFolder() };
    await expectRun(await pipInstall(env, newFolder(), await wheel()), { env });
  },
  async "wheel-dev-dependency"() {
    const options = { cwd: demo(), env: await withUv() };
    await run(["uv", "add", "--dev", "pytest", await wheel()], options);
    await expectLoop(["uv", "run", "mutsieve"], options);
    assert.match(await doctorSays(["uv", "run", "mutsieve"], "pytest", options), /in the env/);
    // Reuse must see an edit although mutsieve's own files lie inside the project.
    appendFileSync(join(options.cwd, "src/parcels/pricing.py"), "\n\ndef one():\n    return 1\n");
    const { stdout } = await run(["uv", "run", "mutsieve", "run", "--json"], options);
    assert.equal(JSON.parse(stdout).counts.noCoverage, 1);
  },
  async "wheel-git-pip"() {
    const env = { PATH: await pathWith() };
    await expectRun(await pipInstall(env, newFolder(), GIT_URL), { env });
  },
  async "wheel-git-uvx"() {
    await expectRun(["uvx", "--from", GIT_URL, "mutsieve"], { env: await withUv() });
  },
  async "wheel-sdist"() {
    const home = newFolder();
    await run([UV, "build", "--sdist", "--out-dir", home], { cwd: REPOSITORY });
    const sdist = readdirSync(home).find((name) => name.endsWith(".tar.gz"));
    await expectRun(["uvx", "--from", join(home, sdist), "mutsieve"], { env: await withUv() });
  },
};
