import { readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { Project, python, REPOSITORY, scratchFolder } from "../../support/project.js";
import { append, copyOf, git, readWithPython, SHOP, startRepository } from "../../support/shop.js";

const read = (path) => readFileSync(join(REPOSITORY, path), "utf8");
const readYaml = (path) =>
  readWithPython(
    "import json, sys, yaml; print(json.dumps(yaml.safe_load(sys.stdin)))",
    read(path),
  );
const ACTION = readYaml("action.yml");

/** Runs the action's shell steps as GitHub's runner does, with the environment that they declare. */
async function runAction(project, given) {
  const defaults = Object.entries(ACTION.inputs).map(([name, input]) => [name, input.default]);
  const inputs = { ...Object.fromEntries(defaults), since: "", python: python(), ...given };
  const runner = new Project({ output: "", summary: "" });
  const ran = { log: "", exitCode: 0 };
  for (const step of ACTION.runs.steps.filter((each) => each.run && !(each.if && inputs.shard))) {
    const env = Object.entries(step.env ?? {}).map(([name, value]) => [
      name,
      inputs[/^\$\{\{ inputs\.(\S+) }}$/.exec(value)[1]],
    ]);
    const { exitCode, all } = await execa("bash", ["-eo", "pipefail", "-c", step.run], {
      cwd: project.root,
      env: {
        ...Object.fromEntries(env),
        GITHUB_ACTION_PATH: REPOSITORY,
        GITHUB_OUTPUT: runner.path("output"),
        GITHUB_STEP_SUMMARY: runner.path("summary"),
        RUNNER_TEMP: runner.root,
      },
      all: true,
      reject: false,
    });
    Object.assign(ran, { exitCode, log: `${ran.log}${all}\n` });
    if (exitCode !== 0) break;
  }
  const outputs = runner.read("output").trim().split("\n");
  return {
    ...ran,
    commands: ran.log.replace(/^::stop-commands::(\S+)$[\s\S]*?^::\1::$/gm, "").trim(),
    outputs: Object.fromEntries(outputs.map((line) => line.split("="))),
    summary: runner.read("summary"),
  };
}

test("on a pull request the action annotates, sums up, gives the score and fails", async () => {
  const project = new Project(SHOP);
  startRepository(project.root);
  append(project, "src/shop/fees.py", "\n\ndef tax():\n    return 5\n");
  const ran = await runAction(project, { since: "main", "min-score": "80" });
  expect(ran.exitCode, ran.log).toBe(1);
  expect(ran.outputs.score).toBe("0");
  expect(ran.summary).toContain("## Mutation score 0.0%: the gate failed");
  expect(ran.commands.split("\n")).toEqual([
    expect.stringMatching(/^::error title=mutsieve::/),
    expect.stringMatching(/^::warning file=src\/shop\/fees.py,line=6,/),
  ]);
  expect(git(project.root, "status", "--short")).toBe(" M src/shop/fees.py");

  const odd = await runAction(project, { since: "a b; $(echo main)" });
  expect([odd.exitCode, odd.log]).toEqual([2, expect.stringContaining('"a b; $(echo main)"')]);
});

test("the action merges the reports that its shards wrote", async () => {
  const project = new Project(SHOP);
  const machine = copyOf(project);
  const artifacts = new Project();
  for (const shard of ["1/2", "2/2"]) {
    const { outputs } = await runAction(machine, { shard });
    artifacts.write({ [`${shard}.json`]: readFileSync(join(outputs.reports, "mutsieve.json")) });
  }
  const ran = await runAction(project, { merge: artifacts.root, "min-score": "50" });
  expect(ran, ran.log).toMatchObject({ exitCode: 0, outputs: { score: "50" } });
});

test("no input reaches the text of a script", () => {
  expect(ACTION.runs.steps.filter(({ run }) => run?.includes("${{"))).toEqual([]);
});

test("actionlint accepts the example workflows and their use of the action", async () => {
  const project = new Project({ "action/action.yml": read("action.yml") });
  for (const name of ["pull-request.yml", "nightly.yml"]) {
    const workflow = read(`docs/examples/${name}`).replaceAll("OWNER/mutsieve@REF", "./action");
    project.write({ [`.github/workflows/${name}`]: workflow });
  }
  git(project.root, "init", "--quiet");
  const lint = () =>
    execa(join(REPOSITORY, ".tools/bin/actionlint"), { cwd: project.root, reject: false });
  expect(await lint()).toMatchObject({ exitCode: 0, stdout: "" });
  project.edit(".github/workflows/nightly.yml", "min-score", "least-score");
  expect((await lint()).stdout).toContain('input "least-score" is not defined');
});

test("the pre-commit hook's command stops a commit with a material survivor", async () => {
  const [{ entry, args }] = readYaml(".pre-commit-hooks.yaml");
  const project = new Project(SHOP);
  startRepository(project.root);
  const command = [process.execPath, join(REPOSITORY, "dist/bin/mutsieve.js")];
  const words = [...command, ...entry.split(" ").slice(1), ...args, "--python", python()];
  const hook = join(scratchFolder(), "pre-commit");
  writeFileSync(hook, `#!/bin/sh\nexec '${words.join("' '")}'\n`, { mode: 0o755 });
  git(project.root, "config", "core.hooksPath", dirname(hook));
  append(project, "src/shop/fees.py", "\n\ndef tax(total):\n    return total + 5\n");
  expect(() => git(project.root, "commit", "-am", "Tax")).toThrow("2 material survivors");
});

test("actionlint accepts the project's own workflow", async () => {
  const workflow = ".github/workflows/test.yml";
  const project = new Project({ "action.yml": read("action.yml"), [workflow]: read(workflow) });
  git(project.root, "init", "--quiet");
  const actionlint = join(REPOSITORY, ".tools/bin/actionlint");
  expect(await execa(actionlint, { cwd: project.root, reject: false })).toMatchObject({
    exitCode: 0,
    stdout: "",
  });
});
