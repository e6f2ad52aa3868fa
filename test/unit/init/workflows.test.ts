import { readFileSync } from "node:fs";
import { join } from "node:path";
import { execaSync } from "execa";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { planChange } from "../../../src/init/change.js";
import { hasRequestPipelines } from "../../../src/init/gitlab-pipeline.js";
import { yamlText } from "../../../src/init/merge.js";
import { leadInOf, runsTests } from "../../../src/init/test-job.js";
import { workflowAddition } from "../../../src/init/workflows.js";
import { WORKFLOW_WITH_DATABASE } from "../../support/github.js";
import { Project, REPOSITORY } from "../../support/project.js";
import { git } from "../../support/shop.js";

function written(system, { root }, { packages = [], from = "mutsieve==1", settings = {} } = {}) {
  const interpreter = { version: "3.13.1", packages: new Map(packages.map((name) => [name, "1"])) };
  const { addition, notes } = workflowAddition(system, { root, settings, interpreter }, from);
  const { after } = planChange(addition);
  return { data: parse(after, { logLevel: "silent" }), text: after, notes };
}

test.each([
  ["pytest -q", true],
  ["A=1 uv run coverage run -m pytest", true],
  ["python manage.py test", true],
  ["make test", true],
  ["pip install \\\n  pytest", false],
  ["# pytest\necho pytest", false],
  ["npm run test", false],
])("%j runs the tests: %s", (script, expected) => {
  expect(runsTests(script)).toBe(expected);
});

test.each(["if a; then\n  pytest\nfi", "export URL=$(a)\npytest", 'URL="$A/b" pytest'])(
  "what %j does before the tests is not guessed at",
  (script) => expect(leadInOf(script)).toMatchObject({ variables: {}, isIncomplete: true }),
);

test.each(["github", "gitlab"])("with no test job, %s is told what a database needs", (system) => {
  const { notes } = written(system, new Project(), { packages: ["psycopg2-binary", "six"] });
  expect(notes).toEqual([expect.stringMatching(/uses psycopg2-binary, .*service.*migrations/)]);
});

describe("GitHub", () => {
  test("the job runs on the default branch, and saves its cache before the gate", () => {
    const project = new Project();
    git(project.root, "init", "--quiet");
    git(project.root, "symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/trunk");
    const { on, jobs } = written("github", project).data;
    expect(on).toEqual({ pull_request: null, push: { branches: ["trunk"] } });
    expect(jobs.gate.steps.slice(-2)).toMatchObject([
      { uses: "actions/cache/save@v5", if: "always()" },
      { run: "mutsieve gate --max-material-survivors 0 --refuse-lost-kills" },
    ]);
  });

  test("the Action gates only a request, and a setting decides about lost kills", () => {
    const from = "git+https://github.com/o/r.git@v1";
    const steps = (settings) =>
      written("github", new Project(), { from, settings }).data.jobs.gate.steps.slice(-2);
    expect(steps({})).toMatchObject([
      { if: "github.event_name == 'push'", with: { gate: false } },
      { if: "github.event_name == 'pull_request'", with: { "refuse-lost-kills": true } },
    ]);
    expect(steps({ refuse_lost_kills: false })[1].with).toEqual({ "max-material-survivors": 0 });
  });

  test("the example for forks waits for the workflow that init writes, and for the example's", () => {
    const example = (name) => parse(readFileSync(join(REPOSITORY, "docs/examples", name), "utf8"));
    expect(example("fork-comment.yml").on.workflow_run.workflows).toEqual([
      written("github", new Project()).data.name,
      example("pull-request.yml").name,
    ]);
  });

  test("it takes the test job's services, variables and preparation, and no secret", () => {
    const project = new Project({
      ".github/workflows/broken.yml": "a: [",
      ".github/workflows/test.yml": WORKFLOW_WITH_DATABASE,
    });
    const { data, text, notes } = written("github", project, { packages: ["psycopg"] });
    const { services, strategy, env, steps } = data.jobs.gate;
    expect({ services, strategy, env }).toEqual({
      services: parse(WORKFLOW_WITH_DATABASE).jobs.test.services,
      strategy: { matrix: { postgres: [16] } },
      env: { DJANGO_SETTINGS_MODULE: "shop.settings", PGUSER: "shop" },
    });
    expect(steps.slice(2, 5).map(({ run }) => run)).toEqual([
      "pip install -r requirements.txt",
      "python manage.py migrate",
      'export MODE="a b"\npython manage.py loaddata shop\n',
    ]);
    expect(steps.filter(({ run }) => run?.startsWith("mutsieve run"))).toMatchObject(
      Array(2).fill({ env: { MODE: "a b", DEBUG: "1", PGPORT: expect.stringContaining("job.") } }),
    );
    expect(text).not.toMatch(/secrets|publish/);
    expect(notes).toEqual([
      expect.stringContaining('"test" in test.yml, the new job takes: services, env, steps'),
      expect.stringMatching(/"Load real data", which uses secrets.DUMP; the variable STRIPE_KEY/),
    ]);
  });

  test("a test job that only installs and lints gives nothing", () => {
    const steps = "[{ run: pip install . }, { run: ruff check }, { run: pytest }]";
    const project = new Project({ ".github/workflows/a.yml": `jobs: { a: { steps: ${steps} } }` });
    expect(written("github", project)).toEqual(written("github", new Project()));
  });
});

describe("GitLab", () => {
  const REQUEST = '$CI_PIPELINE_SOURCE == "merge_request_event"';
  const job = (more) => ({ test: { script: "pytest", ...more } });
  const jobIn = (pipeline) => written("gitlab", new Project({ ".gitlab-ci.yml": pipeline }));

  test.each([
    [{}, true],
    [job({}), false],
    [{ include: "a.yml" }, false],
    [job({ only: ["main"] }), false],
    [job({ only: { refs: ["merge_requests"] } }), true],
    [job({ rules: [{ if: REQUEST }] }), true],
    [job({ rules: [{ changes: ["*.py"] }] }), true],
    [job({ rules: [{ if: "$CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH || $CI_COMMIT_TAG" }] }), false],
    [job({ rules: [{ if: "$CI_MERGE_REQUEST_ID", when: "never" }, { when: "always" }] }), false],
    [job({ rules: [{ if: "($A || $CI_PIPELINE_SOURCE =~ /^(merge|x)/) && $B == null" }] }), true],
    [{ ...job({ extends: ".a" }), ".a": { extends: "test", rules: [{ if: REQUEST }] } }, true],
    [{ ...job({}), ".unused": { script: "a", rules: [{ if: REQUEST }] } }, false],
    [{ ...job({}), workflow: { rules: [{ if: REQUEST }] } }, true],
    [{ ...job({ rules: [{}] }), workflow: { rules: [{ if: "$CI_COMMIT_BRANCH" }] } }, false],
  ])("%j has pipelines for merge requests: %s", (pipeline, expected) => {
    expect(hasRequestPipelines(pipeline)).toBe(expected);
  });

  test.each([
    [job({}), ["$CI_COMMIT_BRANCH"]],
    [job({ rules: [{ if: REQUEST }] }), [REQUEST]],
    [{ ...job({}), workflow: { rules: [{ when: "always" }] } }, [REQUEST, "$CI_COMMIT_BRANCH"]],
  ])("beside %j the job starts no other kind of pipeline", (pipeline, expected) => {
    const { rules } = jobIn(yamlText(pipeline)).data.mutsieve;
    const where = (mayFail) => rules.filter((rule) => Boolean(rule.allow_failure) === mayFail);
    expect(where(false).map((rule) => rule.if)).toEqual(expected);
    expect(where(true)).toMatchObject([{ if: "$CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH" }]);
  });

  test.each([
    [{ CI_MERGE_REQUEST_TARGET_BRANCH_SHA: "new", CI_MERGE_REQUEST_DIFF_BASE_SHA: "old" }, "new"],
    [{ CI_MERGE_REQUEST_TARGET_BRANCH_SHA: "", CI_MERGE_REQUEST_DIFF_BASE_SHA: "old" }, "old"],
    [{ CI_COMMIT_BRANCH: "tax" }, "origin/main"],
  ])("with %j the changes are those since %s", (variables, base) => {
    const [script] = jobIn("").data.mutsieve.script;
    const { stdout } = execaSync("sh", ["-c", `mutsieve() { echo "$@"; }\n${script}`], {
      env: { CI_DEFAULT_BRANCH: "main", ...variables },
    });
    expect(stdout.split("\n")[0]).toBe(`run --since ${base} --no-gate`);
  });

  test("it takes what the test job has, extends, merges and refers to", () => {
    const { data, text, notes } = jobIn(`
      .db: &db
        services: [postgres:17]
      .base:
        variables: { POSTGRES_DB: shop, SEED: "yes" }
        before_script: [pip install .]
      unit:
        <<: *db
        extends: .base
        image: example/shop
        variables: { PGHOST: postgres }
        script:
          - !reference [.steps, migrate]
          - pytest
      .steps:
        migrate: [alembic upgrade head]
    `);
    expect(data.mutsieve).toMatchObject({
      services: ["postgres:17"],
      variables: { POSTGRES_DB: "shop", PGHOST: "postgres", MUTSIEVE_DISPOSABLE: "postgres:*" },
    });
    expect(text).toContain('    SEED: "yes"\n');
    expect(data.mutsieve.before_script.slice(0, 2)).toEqual([
      "pip install .",
      "alembic upgrade head",
    ]);
    expect(notes[1]).toContain("its image example/shop");
  });
});
