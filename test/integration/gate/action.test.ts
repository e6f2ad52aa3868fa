import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { pathMatcher } from "../../../src/model/glob.js";
import { startGitHub, TOKENS } from "../../support/github.js";
import { Project, python, REPOSITORY, scratchFolder } from "../../support/project.js";
import { append, copyOf, git, readWithPython, SHOP, startRepository } from "../../support/shop.js";

const read = (path) => readFileSync(join(REPOSITORY, path), "utf8");
const readYaml = (path) =>
  readWithPython(
    "import json, sys, yaml; print(json.dumps(yaml.safe_load(sys.stdin)))",
    read(path),
  );
const ACTION = readYaml("action.yml");

/** The value of an expression of the kinds that the actions use: names, `toJSON`, `==`, `!=` and `&&`. */
function evaluate(expression, contexts) {
  if (expression === "toJSON(matrix)") return JSON.stringify(contexts.matrix, undefined, 2);
  const value = (word) =>
    /^'(.*)'$/.exec(word)?.[1] ??
    word.split(".").reduce((each, key) => each?.[key], contexts) ??
    "";
  const term = (text) => {
    const [left, operator, right] = text.split(" ");
    return operator ? (value(left) === value(right)) === (operator === "==") : value(left);
  };
  return expression.split(" && ").reduce((all, text) => all && term(text), true);
}

const filled = (fields = {}, contexts) =>
  Object.fromEntries(
    Object.entries(fields).map(([name, text]) => [
      name,
      String(text).replace(/\$\{\{ (.+?) }}/g, (_, expression) => evaluate(expression, contexts)),
    ]),
  );

/**
 * Runs an action's shell steps as GitHub's runner does, with the environment that they declare.
 * `uses` stands in for other actions, by name.
 */
async function runAction(
  project,
  given,
  { folder = "", event = {}, env = {}, uses = {}, matrix = null } = {},
) {
  const action = folder ? readYaml(join(folder, "action.yml")) : ACTION;
  const defaults = Object.entries(action.inputs).map(([name, input]) => [name, input.default]);
  const quick = { since: "", python: python(), "search-seconds": "0" };
  const inputs = { ...Object.fromEntries(defaults), ...quick, ...given };
  const runner = new Project({ summary: "", event: JSON.stringify(event) });
  const contexts = { inputs, matrix, steps: {}, github: { event }, runner: { temp: runner.root } };
  const ran = { log: "", exitCode: 0 };
  for (const step of action.runs.steps) {
    if (step.if && !evaluate(step.if, contexts)) continue;
    if (step.uses) {
      uses[step.uses.split("@")[0]]?.(filled(step.with, contexts));
      continue;
    }
    runner.write({ output: "" });
    const { exitCode, all } = await execa("bash", ["-eo", "pipefail", "-c", step.run], {
      cwd: project.root,
      env: {
        ...filled(step.env, contexts),
        ...env,
        GITHUB_ACTION_PATH: join(REPOSITORY, folder),
        GITHUB_EVENT_PATH: runner.path("event"),
        GITHUB_OUTPUT: runner.path("output"),
        GITHUB_STEP_SUMMARY: runner.path("summary"),
        RUNNER_TEMP: runner.root,
      },
      all: true,
      reject: false,
    });
    const outputs = runner.read("output").split("\n");
    contexts.steps[step.id] = {
      outputs: Object.fromEntries(outputs.map((line) => line.split("="))),
    };
    Object.assign(ran, { exitCode, log: `${ran.log}${all}\n` });
    if (exitCode !== 0) break;
  }
  return {
    ...ran,
    commands: ran.log.replace(/^::stop-commands::(\S+)$[\s\S]*?^::\1::$/gm, "").trim(),
    outputs: contexts.steps.run?.outputs,
    summary: runner.read("summary"),
  };
}

test("on a fork's pull request the action reports and fails, and a second workflow comments", async () => {
  const project = new Project(SHOP);
  startRepository(project.root);
  append(project, "src/shop/fees.py", "\n\ndef tax():\n    return 5\n");
  const github = await startGitHub({ from: "fork/shop" });
  const artifacts = new Project();
  const uses = {
    "actions/upload-artifact": ({ name, path }) =>
      cpSync(path, artifacts.path(name), { recursive: true }),
    "actions/download-artifact": ({ pattern, path }) => {
      for (const name of readdirSync(artifacts.root).filter(pathMatcher([pattern])))
        cpSync(artifacts.path(name), path, { recursive: true });
    },
  };
  const ran = await runAction(
    project,
    {
      since: "main",
      "min-score": "80",
      "max-timeouts": "0",
      "refuse-lost-kills": "true",
      "search-seconds": "60",
      token: TOKENS.readOnly,
    },
    { event: github.pullRequestEvent(), env: github.env, uses },
  );
  expect(ran.exitCode, ran.log).toBe(1);
  expect(ran.outputs.score).toBe("0");
  expect(ran.summary).toContain("## Mutation score 0.0%: the gate failed");
  expect(ran.log).toMatch(/0 timeouts, within.*\n.*0 survivors that a changed test used to kill/);
  const commit = git(project.root, "rev-parse", "HEAD");
  expect(ran.summary).toContain(`/owner/shop/blob/${commit}/src/shop/fees.py#L6`);
  expect(ran.summary).toContain("assert tax() == 5");
  expect(ran.commands.split(/\n+/)).toEqual([
    expect.stringMatching(/^::error title=mutsieve::/),
    expect.stringMatching(/^::warning file=src\/shop\/fees.py,line=6,/),
    expect.stringMatching(/^::notice title=mutsieve::A pull request from a fork/),
  ]);
  expect(github.comments).toEqual([]);

  const second = await runAction(
    new Project(),
    { token: TOKENS.workflow },
    { folder: "comment", event: github.workflowRunEvent(), env: github.env, uses },
  );
  expect(second.exitCode, second.log).toBe(0);
  expect(github.comments).toMatchObject([{ body: expect.stringContaining(ran.summary) }]);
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

test("the jobs of a matrix have a cache and a comment each", async () => {
  const project = new Project(SHOP);
  startRepository(project.root);
  const [caches, comments] = [[], []];
  const uses = { "actions/cache/restore": (inputs) => caches.push(inputs["restore-keys"]) };
  for (const python of ["3.12", "3.13"]) {
    const matrix = { python, os: "linux" };
    const given = { since: "main", gate: "false" };
    const { outputs } = await runAction(project, given, { matrix, uses });
    const [name] = readdirSync(outputs.comments);
    expect(readFileSync(join(outputs.comments, name), "utf8")).toContain(JSON.stringify(matrix));
    comments.push(name);
  }
  expect([new Set(caches).size, new Set(comments).size]).toEqual([2, 2]);
  expect(caches.join("")).not.toContain(",");
});

test("no input reaches the text of a script", () => {
  expect(ACTION.runs.steps.filter(({ run }) => run?.includes("${{"))).toEqual([]);
});

test("actionlint accepts the example workflows and their use of the action", async () => {
  const project = new Project({
    "action/action.yml": read("action.yml"),
    "action/comment/action.yml": read("comment/action.yml"),
  });
  for (const name of ["pull-request.yml", "fork-comment.yml", "nightly.yml"]) {
    const workflow = read(`docs/examples/${name}`).replace(
      /OWNER\/mutsieve(.*)@REF/g,
      "./action$1",
    );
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

test("every job of the project's own tests can fail the workflow", () => {
  expect(read(".github/workflows/test.yml")).not.toContain("continue-on-error");
});

test("actionlint accepts the project's own workflows", async () => {
  const files = ["action.yml", ".github/workflows/test.yml", ".github/workflows/release.yml"];
  const project = new Project(Object.fromEntries(files.map((file) => [file, read(file)])));
  git(project.root, "init", "--quiet");
  const actionlint = join(REPOSITORY, ".tools/bin/actionlint");
  expect(await execa(actionlint, { cwd: project.root, reject: false })).toMatchObject({
    exitCode: 0,
    stdout: "",
  });
});
