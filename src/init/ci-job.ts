import { join, resolve } from "node:path";
import type { CiSystem } from "../model/clients.js";
import { MutsieveError } from "../model/errors.js";
import { shellLine } from "../model/shell.js";
import type { Table } from "../project/config-files.js";
import { folderInRepository } from "../project/git.js";
import type { Project } from "../project/project.js";
import { type Addition, wholeFile } from "./change.js";
import { installationOf } from "./dependencies.js";
import { addToYaml, yamlText } from "./merge.js";
import { hasGateRule } from "./settings.js";

const ON_GITHUB = /^git\+https:\/\/github\.com\/([\w.-]+\/[\w.-]+?)(?:\.git)?@([\w./-]+)$/;
/** A guess at a name in a package index could install a stranger's package, so the user must say. */
export const SOURCE_VARIABLE = "MUTSIEVE_FROM";
const FROM_VARIABLE = `"\${${SOURCE_VARIABLE}:?set this CI variable to what pip should install}"`;
const expression = (text: string) => `\${{ ${text} }}`;

/** What both systems need to know to gate the lines that a request changes. */
interface Job {
  name: string;
  repository: string;
  /** The project's folder in the repository, or "" at its top. */
  folder: string;
  python: string;
  /** Without one, the job reads it from a variable. */
  requirement?: string;
  /** The lines that install the project. */
  install: string[];
  installWithMutsieve: string[];
  /** The gate needs a rule. Where the settings have none, no material survivor is allowed. */
  hasRule: boolean;
}

function jobFor({ root, settings, interpreter }: Project, requirement?: string): Job {
  const folder = folderInRepository(root);
  if (folder.includes("$") || requirement?.includes("${{")) {
    throw new MutsieveError(
      `A CI system would expand the $ in ${folder.includes("$") ? folder : requirement}.`,
      "Use a name without it, or write the workflow yourself from the examples in the manual.",
    );
  }
  const repository = folder ? resolve(root, folder.replace(/[^/]+/g, "..")) : root;
  const { program, commands } = installationOf(root, repository);
  const pip = `pip install ${program}`;
  const lines = commands.map(shellLine);
  const mutsieve = requirement === undefined ? FROM_VARIABLE : shellLine([requirement]);
  return {
    name: folder ? `mutsieve-${folder.replace(/[^\w-]+/g, "-")}` : "mutsieve",
    repository,
    folder,
    python: interpreter.version.split(".").slice(0, 2).join("."),
    requirement,
    install: [pip, ...lines],
    installWithMutsieve: [`${pip} ${mutsieve}`, ...lines],
    hasRule: hasGateRule(settings),
  };
}

const ruleOf = ({ hasRule }: Job) => (hasRule ? "" : " --max-material-survivors 0");
const script = (lines: string[]) => `${lines.join("\n")}\n`;

function actionSteps(job: Job, action: string): Table[] {
  const inputs = {
    ...(job.folder && { project: job.folder }),
    ...(!job.hasRule && { "max-material-survivors": 0 }),
  };
  return [
    { name: "Install the project", run: script(job.install) },
    { uses: action, ...(Object.keys(inputs).length > 0 && { with: inputs }) },
  ];
}

function commandSteps(job: Job): Table[] {
  const cache = {
    path: join(job.folder, ".mutsieve"),
    key: `${job.name}:${expression("github.run_id")}`,
    "restore-keys": `${job.name}:`,
  };
  const judge = [
    'mutsieve run --since "origin/$GITHUB_BASE_REF" --no-gate',
    `mutsieve report --format github${ruleOf(job)}`,
    `mutsieve report --format markdown --search-seconds 60${ruleOf(job)} >> "$GITHUB_STEP_SUMMARY"`,
  ];
  return [
    {
      name: "Install the project and mutsieve",
      run: script(job.installWithMutsieve),
      ...(!job.requirement && {
        env: { [SOURCE_VARIABLE]: expression(`vars.${SOURCE_VARIABLE}`) },
      }),
    },
    { uses: "actions/cache@v5", with: cache },
    { name: "Judge the changed lines", run: script(judge) },
    { name: "Check the gate", run: `mutsieve gate${ruleOf(job)}` },
  ];
}

/** With the Action where mutsieve comes from GitHub, as only that can comment on the request. */
function github(job: Job): Addition {
  const [, source, ref] = ON_GITHUB.exec(job.requirement ?? "") ?? [];
  const workflow = {
    name: job.name,
    on: { pull_request: null },
    permissions: { contents: "read", ...(source && { "pull-requests": "write" }) },
    jobs: {
      gate: {
        "runs-on": "ubuntu-latest",
        ...(job.folder && { defaults: { run: { "working-directory": job.folder } } }),
        steps: [
          { uses: "actions/checkout@v6", with: { "fetch-depth": 0 } },
          { uses: "actions/setup-python@v6", with: { "python-version": job.python } },
          ...(source ? actionSteps(job, `${source}@${ref}`) : commandSteps(job)),
        ],
      },
    },
  };
  const text = `# Gates the lines that a pull request changes.\n${yamlText(workflow)}`;
  return wholeFile(join(job.repository, `.github/workflows/${job.name}.yml`), text);
}

/** A job is in the stage `test` unless it says otherwise, and a pipeline may not have that one. */
function stageIn({ stages }: Table): Table {
  const names = Array.isArray(stages) ? stages.flat() : ["test"];
  return names.includes("test") ? {} : { stage: names[0], needs: [] };
}

function gitlab(job: Job): Addition {
  const place = (name: string) => join(job.folder, name);
  const jobIn = (pipeline: Table) => ({
    ...stageIn(pipeline),
    image: `python:${job.python}`,
    rules: [{ if: '$CI_PIPELINE_SOURCE == "merge_request_event"' }],
    variables: { GIT_DEPTH: 0 },
    cache: { key: `${job.name}-$CI_COMMIT_REF_SLUG`, paths: [place(".mutsieve/")], when: "always" },
    before_script: [
      ...(job.folder ? [shellLine(["cd", `./${job.folder}`])] : []),
      ...job.installWithMutsieve,
    ],
    script: [
      'mutsieve run --since "$CI_MERGE_REQUEST_DIFF_BASE_SHA" --no-gate',
      "mutsieve report --format junit --output mutation.xml",
      `mutsieve report --format html --output mutation.html${ruleOf(job)}`,
      `mutsieve gate${ruleOf(job)}`,
    ],
    artifacts: {
      when: "always",
      expose_as: "Mutation report",
      paths: [place("mutation.html")],
      reports: { junit: place("mutation.xml") },
    },
  });
  return {
    path: join(job.repository, ".gitlab-ci.yml"),
    addTo: (text) => addToYaml(text, job.name, jobIn),
  };
}

/** `requirement` is what the job gives to pip to install mutsieve. */
export function workflowAddition(
  system: CiSystem,
  project: Project,
  requirement?: string,
): Addition {
  return { github, gitlab }[system](jobFor(project, requirement));
}
