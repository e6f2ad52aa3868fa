// The pre-commit hook and the Action, each of which installs mutsieve from a clone.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "yaml";
import { makeEnvironment, REPOSITORY, run } from "../commands.mjs";
import {
  addFunction,
  addItsTest,
  before,
  commitAll,
  demo,
  fromPyPI,
  git,
  newFolder,
  pathWith,
} from "./support.mjs";

export const HOOK_CASES = {
  async "pre-commit"() {
    const [cwd, environment] = [demo(), newFolder()];
    // The tests need a package that only the user's active environment has.
    await makeEnvironment(environment, ["six"]);
    writeFileSync(join(cwd, "tests/conftest.py"), "import six\n");
    const env = {
      PATH: before(await pathWith(), join(environment, "bin")),
      VIRTUAL_ENV: environment,
      PRE_COMMIT_HOME: newFolder(),
    };
    const commit = async () => {
      await git(["add", "."], { cwd });
      return git(["commit", "-m", "Tax"], { cwd, env, reject: false });
    };
    const { stdout: rev } = await run(["git", "rev-parse", "HEAD"], { cwd: REPOSITORY });
    const repos = [{ repo: REPOSITORY, rev, hooks: [{ id: "mutsieve" }] }];
    writeFileSync(join(cwd, ".pre-commit-config.yaml"), stringify({ repos }));
    await commitAll(cwd);
    await run([await fromPyPI("pre-commit"), "install"], { cwd, env });

    addFunction(cwd);
    const refused = await commit();
    assert.match(refused.stderr, /2 material survivors/);
    assert.equal(refused.exitCode, 1);

    addItsTest(cwd);
    const taken = await commit();
    assert.match(taken.stderr, /mutsieve\.+Passed/);
  },
  async action() {
    const [action, runner] = [newFolder(), newFolder()];
    await run(["git", "clone", "--quiet", REPOSITORY, action]);
    const env = {
      INPUT_PROJECT: demo(),
      INPUT_SEARCH_SECONDS: "0",
      RUNNER_TEMP: runner,
      GITHUB_OUTPUT: join(runner, "output"),
      GITHUB_STEP_SUMMARY: join(runner, "summary"),
    };
    for (const step of ["install", "run"])
      await run(["bash", join(action, "scripts/action.sh"), step], { cwd: runner, env });
    assert.match(readFileSync(env.GITHUB_OUTPUT, "utf8"), /^score=36\.3/m);
  },
};
