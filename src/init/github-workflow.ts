import { join } from "node:path";
import type { Table } from "../project/config-files.js";
import { defaultBranch } from "../project/git.js";
import { wholeFile } from "./change.js";
import { type CiAddition, type Job, rulesOf, SOURCE_VARIABLE, script } from "./ci-job.js";
import { testSetUp, WORKFLOWS } from "./github-test-job.js";
import { yamlText } from "./merge.js";
import { disposableVariable, filled, tableOf } from "./test-job.js";

const ON_GITHUB = /^git\+https:\/\/github\.com\/([\w.-]+\/[\w.-]+?)(?:\.git)?@([\w./-]+)$/;
const WHOLE = { name: "Judge the whole project", if: "github.event_name == 'push'" };
const REQUEST = "github.event_name == 'pull_request'";
const HEADING = `# Gates the lines that a pull request changes.
# A run on the main branch is not gated. It fills the cache that pull requests start from.
`;
const expression = (text: string) => `\${{ ${text} }}`;

function actionSteps(job: Job, action: string, env: Table): Table[] {
  const project = job.folder ? { project: job.folder } : {};
  const rules = {
    ...(!job.hasRule && { "max-material-survivors": 0 }),
    ...(job.refusesLostKills && { "refuse-lost-kills": true }),
  };
  return [
    { name: "Install the project", run: script(job.install) },
    { ...WHOLE, uses: action, with: { ...project, gate: false, "search-seconds": 0 }, env },
    {
      name: "Gate the changed lines",
      if: REQUEST,
      uses: action,
      with: { ...project, ...rules },
      env,
    },
  ];
}

function commandSteps(job: Job, env: Table): Table[] {
  const run = `${expression("github.run_id")}-${expression("github.run_attempt")}`;
  const cache = { path: join(job.folder, ".mutsieve"), key: `${job.name}:${run}` };
  const judge = [
    'mutsieve run --since "origin/$GITHUB_BASE_REF" --no-gate',
    `mutsieve report --format github${rulesOf(job)}`,
    `mutsieve report --format markdown --search-seconds 60${rulesOf(job)} >> "$GITHUB_STEP_SUMMARY"`,
  ];
  return [
    {
      name: "Install the project and mutsieve",
      run: script(job.installWithMutsieve),
      env: job.requirement ? {} : { [SOURCE_VARIABLE]: expression(`vars.${SOURCE_VARIABLE}`) },
    },
    { uses: "actions/cache/restore@v5", with: { ...cache, "restore-keys": `${job.name}:` } },
    { ...WHOLE, run: "mutsieve run --no-gate", env },
    { name: "Judge the changed lines", if: REQUEST, run: script(judge), env },
    // actions/cache saves only after a job that passed, and a failed gate is followed by another run.
    { uses: "actions/cache/save@v5", if: "always()", with: cache },
    { name: "Check the gate", if: REQUEST, run: `mutsieve gate${rulesOf(job)}` },
  ];
}

/** With the Action where mutsieve comes from GitHub, as only that can comment on the request. */
export function githubWorkflow(job: Job): CiAddition {
  const { keys, steps, notes, ...setUp } = testSetUp(job);
  // Only a job in a container reaches its services by name. Any other finds them on loopback.
  const hosts = keys.container ? Object.keys(tableOf(keys.services)) : [];
  const env = { ...setUp.env, ...disposableVariable(hosts) };
  // The Action needs Node, which a container may lack.
  const [, source, ref] = (!keys.container && ON_GITHUB.exec(job.requirement ?? "")) || [];
  const own = source ? actionSteps(job, `${source}@${ref}`, env) : commandSteps(job, env);
  const workflow = {
    name: job.name,
    on: { pull_request: null, push: { branches: [defaultBranch(job.repository)] } },
    permissions: { contents: "read", ...(source && { "pull-requests": "write" }) },
    jobs: {
      gate: {
        "runs-on": "ubuntu-latest",
        ...keys,
        ...(job.folder && { defaults: { run: { "working-directory": job.folder } } }),
        steps: [
          { uses: "actions/checkout@v6", with: { "fetch-depth": 0 } },
          { uses: "actions/setup-python@v6", with: { "python-version": job.python } },
          ...steps,
          ...own.map(filled),
        ],
      },
    },
  };
  const path = join(job.repository, WORKFLOWS, `${job.name}.yml`);
  const addition = wholeFile(path, HEADING + yamlText(workflow));
  return { addition, notes, hasServices: "services" in keys };
}
