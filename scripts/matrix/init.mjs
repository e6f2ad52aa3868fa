// What `init` writes, put to use: the commands of its CI jobs, and a client's set-up.
import assert from "node:assert/strict";
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { run, UV } from "../commands.mjs";
import { CiSystem } from "./ci-system.mjs";
import {
  addFunction,
  addItsTest,
  before,
  commitAll,
  demo,
  expectServer,
  git,
  newFolder,
  pathWith,
  wheel,
  withUv,
} from "./support.mjs";

const GROUP = '\n[dependency-groups]\ndev = ["six"]\n';

/** For each way to manage a project: the text that has its tests need `six`, and its lock command. */
const MANAGERS = {
  requirements: { file: "requirements-dev.txt", text: "six\n" },
  uv: { file: "pyproject.toml", text: GROUP, lock: "uv" },
  poetry: {
    file: "pyproject.toml",
    text: `${GROUP}\n[tool.poetry]\npackages = [{ include = "parcels", from = "src" }]\n`,
    lock: "poetry",
  },
  pdm: { file: "pyproject.toml", text: GROUP, lock: "pdm" },
  pipenv: { file: "Pipfile", text: '[dev-packages]\nsix = "*"\n' },
};

async function init(cwd, ...flags) {
  const command = ["uvx", "--from", await wheel(), "mutsieve", "init", "--yes", ...flags];
  await run(command, { cwd, env: await withUv() });
}

/** A runner has Python and pip on its PATH, and no environment is active. */
async function runnerVariables() {
  const [python, bare] = [newFolder(), await pathWith()];
  await run(["python3", "-m", "venv", python]);
  const constraints = join(python, "constraints.txt");
  writeFileSync(constraints, "hishel<2\n"); // PDM 2.29.4 crashes with the later ones.
  return {
    PIP_CONSTRAINT: constraints,
    UV_CONSTRAINT: constraints,
    PATH: before(bare, join(python, "bin")),
    MUTSIEVE_FROM: await wheel(),
    POETRY_VIRTUALENVS_PATH: newFolder(),
  };
}

/** A demo with the job that `init` writes, committed to main, and the CI system that plays it. */
async function withJob(system, { file, text, lock }) {
  const cwd = demo();
  appendFileSync(join(cwd, file), text);
  writeFileSync(join(cwd, ".gitignore"), ".venv\n.pdm-python\nmutation.*\n");
  writeFileSync(join(cwd, "tests/conftest.py"), "import six\n");
  if (lock) await run([UV, "tool", "run", lock, "lock"], { cwd, env: await runnerVariables() });
  await git(["init", "--initial-branch=main"], { cwd });
  await commitAll(cwd);
  await init(cwd, "--ci", system);
  await commitAll(cwd);
  await git(["update-ref", "refs/remotes/origin/main", "HEAD"], { cwd });
  return { cwd, ci: new CiSystem(system, cwd, await runnerVariables()) };
}

async function expectGate(job, exitCode, pattern) {
  const { exitCode: actual, log } = await job;
  assert(actual === exitCode && pattern.test(log), `The job exited with ${actual}:\n${log}`);
  return log;
}

/** The job fails a request that adds an untested function, and passes it once that has a test. */
async function tryJob(system, manager) {
  const { cwd, ci } = await withJob(system, manager);
  await git(["switch", "--create", "tax"], { cwd });
  addFunction(cwd);
  await commitAll(cwd);
  await expectGate(ci.request(), 1, /2 material survivors/);
  assert(ci.caches.size > 0, "The failed gate saved no cache.");
  addItsTest(cwd);
  await commitAll(cwd);
  await expectGate(ci.request(), 0, /Gate passed/);
}

/** After a push to main, a request that only removes an assertion fails, whatever is cached. */
async function tryWeakening(system) {
  const { cwd, ci } = await withJob(system, MANAGERS.requirements);
  await expectGate(ci.pushToMain(), 0, /Score/i);
  await git(["switch", "--create", "weaken"], { cwd });
  const tests = join(cwd, "tests/test_pricing.py");
  writeFileSync(tests, readFileSync(tests, "utf8").replace(/assert total.*express=True.*/, "pass"));
  await commitAll(cwd);
  const lost = /FAILED +\d+ survivors? that a changed test used to kill/;
  const cached = await expectGate(ci.request(), 1, lost);
  assert.doesNotMatch(
    cached,
    /killed at the merge base/,
    "The request did not get main's results.",
  );
  ci.caches.clear();
  const bare = await expectGate(ci.request(), 1, lost);
  assert.match(bare, /killed at the merge base/);
  assert.equal(lost.exec(bare)[0], lost.exec(cached)[0]);
}

export const INIT_CASES = {
  ...Object.fromEntries(
    Object.entries(MANAGERS).map(([name, manager]) => [
      `init-github-${name}`,
      () => tryJob("github", manager),
    ]),
  ),
  "init-gitlab": () => tryJob("gitlab", MANAGERS.requirements),
  "init-weakened-github": () => tryWeakening("github"),
  "init-weakened-gitlab": () => tryWeakening("gitlab"),
  async "init-client"() {
    const cwd = demo();
    await init(cwd, "--client", "claude-code", "--skill");
    const { command, args } = JSON.parse(readFileSync(join(cwd, ".mcp.json"))).mcpServers.mutsieve;
    // uvx's own folder may be cleaned at any time, so the client must not be sent there.
    assert.equal(command, "uvx");
    await expectServer([command, ...args], { cwd, env: await withUv() });
  },
};
