// What `init` writes, put to use: the commands of its CI jobs, and a client's set-up.
import assert from "node:assert/strict";
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import { run, UV } from "../commands.mjs";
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

const SYSTEMS = {
  github: {
    file: ".github/workflows/mutsieve.yml",
    scripts: ({ jobs }) => jobs.gate.steps.flatMap((step) => step.run ?? []),
    variables: () => ({
      GITHUB_BASE_REF: "base",
      GITHUB_STEP_SUMMARY: join(newFolder(), "summary"),
    }),
  },
  gitlab: {
    file: ".gitlab-ci.yml",
    scripts: ({ mutsieve }) => [[...mutsieve.before_script, ...mutsieve.script].join("\n")],
    variables: (base) => ({ CI_MERGE_REQUEST_DIFF_BASE_SHA: base }),
  },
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

/** The job fails a request that adds an untested function, and passes it once that has a test. */
async function tryJob(system, { file, text, lock }) {
  const cwd = demo();
  appendFileSync(join(cwd, file), text);
  writeFileSync(join(cwd, ".gitignore"), ".venv\n.pdm-python\nmutation.*\n");
  writeFileSync(join(cwd, "tests/conftest.py"), "import six\n");
  if (lock) await run([UV, "tool", "run", lock, "lock"], { cwd, env: await runnerVariables() });
  await commitAll(cwd);
  await init(cwd, "--ci", system);
  await commitAll(cwd);
  const { stdout: base } = await git(["rev-parse", "HEAD"], { cwd });
  await git(["update-ref", "refs/remotes/origin/base", base], { cwd });

  const { file: workflow, scripts, variables } = SYSTEMS[system];
  const env = { ...(await runnerVariables()), ...variables(base) };
  const steps = scripts(parse(readFileSync(join(cwd, workflow), "utf8")));
  const runJob = async () => {
    await commitAll(cwd);
    // A job starts from a clean checkout, and the results that were cached.
    await git(["clean", "-fdx", "--exclude=.mutsieve"], { cwd });
    for (const step of steps) await run(["bash", "-ec", step], { cwd, env });
  };
  addFunction(cwd);
  await assert.rejects(runJob, ({ exitCode, stdout, message }) => {
    assert(exitCode === 1 && /2 material survivors/.test(stdout), message);
    return true;
  });
  addItsTest(cwd);
  await runJob();
}

export const INIT_CASES = {
  ...Object.fromEntries(
    Object.entries(MANAGERS).map(([name, manager]) => [
      `init-github-${name}`,
      () => tryJob("github", manager),
    ]),
  ),
  "init-gitlab": () => tryJob("gitlab", MANAGERS.requirements),
  async "init-client"() {
    const cwd = demo();
    await init(cwd, "--client", "claude-code", "--skill");
    const { command, args } = JSON.parse(readFileSync(join(cwd, ".mcp.json"))).mcpServers.mutsieve;
    // uvx's own folder may be cleaned at any time, so the client must not be sent there.
    assert.equal(command, "uvx");
    await expectServer([command, ...args], { cwd, env: await withUv() });
  },
};
