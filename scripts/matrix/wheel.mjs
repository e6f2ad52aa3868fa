// Each way to install the wheel, on a PATH with no Node and no compiler.
import assert from "node:assert/strict";
import { appendFileSync, cpSync, existsSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { makeEnvironment, REPOSITORY, run } from "../commands.mjs";
import {
  demo,
  doctorSays,
  expectLoop,
  expectRun,
  fromPyPI,
  GIT_URL,
  newFolder,
  pathWith,
  sdist,
  wheel,
  withUv,
} from "./support.mjs";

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
    await expectRun(["uvx", "--from", await sdist(), "mutsieve"], { env: await withUv() });
  },
  async "wheel-clone-uv-tool"() {
    const [cwd, bin] = [newFolder(), newFolder()];
    const env = { ...(await withUv()), UV_TOOL_DIR: newFolder(), UV_TOOL_BIN_DIR: bin };
    await run(["git", "clone", "--quiet", REPOSITORY, cwd]);
    await run(["uv", "tool", "install", "."], { cwd, env });
    await expectRun([join(bin, "mutsieve")], { env });
  },
  async "wheel-offline"() {
    const [online, wheels, cache] = [newFolder(), newFolder(), newFolder()];
    const PATH = await pathWith();
    const command = await pipInstall({ PATH }, online, await wheel());
    await run([join(online, "bin/pip"), "download", "--dest", wheels, await wheel()]);
    await run([...command, "prepare"], { cwd: demo(), env: { PATH } });
    const tools = join(process.env.MUTSIEVE_CACHE_DIR, "tools");
    cpSync(tools, join(cache, "tools"), { recursive: true });

    const env = { PATH, PIP_NO_INDEX: "1", MUTSIEVE_CACHE_DIR: cache };
    await expectLoop(await pipInstall(env, newFolder(), "--find-links", wheels, "mutsieve"), {
      env,
    });
  },
  async "wheel-signals"() {
    const [cwd, environment, env] = [demo(), newFolder(), await withUv()];
    await makeEnvironment(environment, [await wheel()]);
    const mutsieve = (...args) =>
      run([join(environment, "bin/mutsieve"), ...args], { cwd, env, reject: false });
    const odd = "a 'b' $c é";
    const refused = await mutsieve("run", "--project", odd);
    assert.deepEqual([refused.exitCode, refused.stdout], [2, ""]);
    assert(refused.stderr.includes(odd));
    assert.equal((await mutsieve("run", "--min-score", "100")).exitCode, 1);

    // The tests never end, so only the signal can end the run.
    writeFileSync(join(cwd, "tests/conftest.py"), "import time\n\ntime.sleep(3600)\n");
    for (const signal of ["SIGINT", "SIGTERM"]) {
      const state = join(cwd, ".mutsieve");
      rmSync(state, { recursive: true });
      const running = mutsieve("run");
      while (!existsSync(state) && running.exitCode === null) await setTimeout(100);
      running.kill(signal);
      assert.equal((await running).exitCode, 130);
    }
  },
};
