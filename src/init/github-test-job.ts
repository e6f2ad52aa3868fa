// What a project's own test job on GitHub has that the tests need.
import { join } from "node:path";
import { type Table, tableAt } from "../project/config-files.js";
import { listFolder } from "../system/files.js";
import { type Job, script } from "./ci-job.js";
import { readYaml } from "./merge.js";
import {
  filled,
  isRoutine,
  leadInOf,
  likeliest,
  runsTests,
  tableOf,
  takenNotes,
} from "./test-job.js";

export const WORKFLOWS = ".github/workflows";
/** The new job has its own steps for these. */
const ROUTINE_ACTION = /^actions\/(checkout|setup-python|upload-artifact)\b/;
const TOOL_ACTION =
  /(setup|install)-(uv|poetry|pdm|pipenv)\b|\/(ruff-action|black)@|^(pre-commit\/|actions\/cache)/;
/** Secrets are not for mutants to use, and the other contexts belong to the old workflow. */
const FOREIGN = ["secrets", "needs", "inputs"];

export interface TestSetUp {
  /** Keys of the job, such as `services`. */
  keys: Table;
  steps: Table[];
  /** Variables for the steps that run tests. Unlike a job's `env`, they can name a service's port. */
  env: Table;
  notes: string[];
}

const stepsOf = ({ steps }: Table) => (Array.isArray(steps) ? steps.map(tableOf) : []);
const isTestStep = ({ run }: Table) => typeof run === "string" && runsTests(run);

/** The text of a value's expressions. That of an `if` needs no braces. */
function expressionsIn(value: unknown): string {
  return String(JSON.stringify(value).match(/\$\{\{.*?\}\}|"if":"(\\.|[^"])*"/g) ?? "");
}

function testJobs(repository: string) {
  return listFolder(join(repository, WORKFLOWS))
    .filter((file) => /\.ya?ml$/.test(file))
    .flatMap((file) => {
      const workflow = readYaml(join(repository, WORKFLOWS, file));
      return Object.entries(tableOf(workflow.jobs))
        .map(([id, job]) => ({ source: `the job "${id}" in ${file}`, workflow, job: tableOf(job) }))
        .filter(({ job }) => stepsOf(job).some(isTestStep));
    });
}

/** One combination of a matrix, for Linux and this Python where it has those. */
function oneOf({ include, exclude: _, ...axes }: Table, python: string): Table {
  const fits = (value: unknown) => String(value) === python || /ubuntu|linux/i.test(String(value));
  const values = Object.entries(axes).flatMap(([name, all]) =>
    Array.isArray(all) ? [[name, all.find(fits) ?? all[0]]] : [],
  );
  const chosen = Object.fromEntries(values);
  const agrees = (extra: Table) =>
    Object.keys(extra).every((name) => !(name in chosen) || chosen[name] === extra[name]);
  return { ...(Array.isArray(include) ? include.map(tableOf).find(agrees) : {}), ...chosen };
}

/** The steps before the tests, each with the folder and shell that it had in its own job. */
function preparation(before: Table[], defaults: Table, folder: string): Table[] {
  const isRoutineStep = ({ run, uses }: Table) =>
    typeof run === "string" ? isRoutine(run) : TOOL_ACTION.test(String(uses));
  const steps = before.filter(({ uses }) => !ROUTINE_ACTION.test(String(uses)));
  const place = { ...(folder && { "working-directory": "." }), ...defaults };
  // A migration needs the packages as its own job installed them, so those steps stay before it.
  return steps
    .slice(0, steps.findLastIndex((step) => !isRoutineStep(step)) + 1)
    .map((step) => ("run" in step ? { ...step, ...place, ...step } : step));
}

export function testSetUp({ repository, folder, python }: Job): TestSetUp {
  const found = likeliest(testJobs(repository), folder);
  if (!found) return { keys: {}, steps: [], env: {}, notes: [] };
  const { source, workflow, job } = found;
  const all = stepsOf(job);
  const at = all.findIndex(isTestStep);
  const { name: _, id: __, if: ___, ...tests } = all[at] ?? {};
  const { commands, variables, isIncomplete } = leadInOf(String(tests.run));
  const missing = isIncomplete ? ["what the script that runs the tests does first"] : [];
  const matrix = oneOf(tableAt(job, "strategy", "matrix") ?? {}, python);
  const replaced = all.filter(({ uses }) => ROUTINE_ACTION.test(String(uses))).map(({ id }) => id);
  const isUsable = (what: string, value: unknown) => {
    const used = [...expressionsIn(value).matchAll(/(?<![.\w])(\w+)[.[]([\w-]*)/g)];
    const foreign = used.find(
      ([, context = "", key = ""]) =>
        FOREIGN.includes(context) ||
        (context === "matrix" && !(key in matrix)) ||
        (context === "steps" && replaced.includes(key)),
    );
    if (foreign) missing.push(`${what}, which uses ${foreign[0]}`);
    return !foreign;
  };
  const usable = (kind: string, ...tables: unknown[]) =>
    Object.fromEntries(
      Object.entries(Object.assign({}, ...tables.map(tableOf))).filter(([name, value]) =>
        isUsable(`the ${kind} ${name}`, value),
      ),
    );

  const defaults = { ...tableAt(workflow, "defaults", "run"), ...tableAt(job, "defaults", "run") };
  const env = usable("variable", tests.env, variables);
  const leadIn = { ...tests, name: "Prepare the tests", env, run: script(commands) };
  const hasLeadIn = commands.some((command) => !/^(export|cd) /.test(command));
  const before = [...all.slice(0, at), ...(hasLeadIn ? [filled(leadIn)] : [])];
  const steps = preparation(before, defaults, folder).filter((step) =>
    isUsable(`the step "${String(step.name ?? step.uses ?? step.run).split("\n")[0]}"`, step),
  );
  const keys = filled({
    container:
      job.container && isUsable("its container", job.container) ? job.container : undefined,
    services: usable("service", job.services),
    env: usable("variable", workflow.env, job.env),
  });
  const inUse = expressionsIn([keys, steps, env]);
  const axes = Object.entries(matrix)
    .filter(([name]) => inUse.includes(`matrix.${name}`))
    .map(([name, value]) => [name, [value]]);
  const taken = { ...keys, env: { ...tableOf(keys.env), ...env }, steps };
  return {
    keys: { ...(axes.length > 0 && { strategy: { matrix: Object.fromEntries(axes) } }), ...keys },
    steps,
    env,
    notes: takenNotes(source, taken, missing),
  };
}
