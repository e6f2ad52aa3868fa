import { join } from "node:path";
import { unique } from "../model/collections.js";
import { shellLine } from "../model/shell.js";
import type { Table } from "../project/config-files.js";
import { type CiAddition, type Job, rulesOf, script } from "./ci-job.js";
import { hasRequestPipelines, jobsOf, listOf } from "./gitlab-pipeline.js";
import { addToYaml, readYaml } from "./merge.js";
import {
  disposableVariable,
  filled,
  isRoutine,
  leadInOf,
  likeliest,
  runsTests,
  tableOf,
  takenNotes,
} from "./test-job.js";

const ON_MAIN = "$CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH";
/**
 * A merged-results pipeline or a merge train builds on the first of these commits. There the second
 * is older, and other people's lines would count as changed. A branch's pipeline has neither.
 */
const BASE = `"\${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-\${CI_MERGE_REQUEST_DIFF_BASE_SHA:-origin/$CI_DEFAULT_BRANCH}}"`;

/** A job is in the stage `test` unless it says otherwise, and a pipeline may not have that one. */
function stageIn({ stages }: Table): Table {
  const names = Array.isArray(stages) ? stages.flat() : ["test"];
  return names.includes("test") ? {} : { stage: names[0], needs: [] };
}

/**
 * The job joins the pipelines that there are. If it started one for a merge request, GitLab would
 * check only that one, and the project's own tests would no longer block the merge.
 */
function rulesIn(pipeline: Table): Table[] {
  const inRequests = hasRequestPipelines(pipeline);
  const hasWorkflow = "rules" in tableOf(pipeline.workflow);
  return [
    ...(inRequests ? [{ if: '$CI_PIPELINE_SOURCE == "merge_request_event"' }] : []),
    // This run only fills the cache, so its failure must not stop a release.
    { if: ON_MAIN, allow_failure: true, variables: { MUTSIEVE_MAIN_CACHE: "push" } },
    ...(inRequests && !hasWorkflow ? [] : [{ if: "$CI_COMMIT_BRANCH" }]),
  ];
}

/**
 * Other branches can read the main branch's cache only if it is unprotected. They can then write
 * it too, so the main branch itself never reads that one.
 */
function cachesOf({ name, folder }: Job): Table[] {
  const paths = [join(folder, ".mutsieve/")];
  return [
    { key: `${name}.shared`, paths, unprotect: true, policy: "$MUTSIEVE_MAIN_CACHE" },
    { key: `${name}-$CI_COMMIT_REF_SLUG`, paths, when: "always" },
  ];
}

/** What the project's own test job has that the tests need. */
function testSetUp(pipeline: Table, folder: string) {
  const entriesOf = (job: Table) => [job.before_script, job.script].flatMap(listOf).map(String);
  const jobs = jobsOf(pipeline).filter(({ job }) => entriesOf(job).some(runsTests));
  const found = likeliest(jobs, folder);
  if (!found) return { keys: {}, variables: {}, steps: [], notes: [] };
  const { name, job } = found;
  const entries = entriesOf(job);
  const at = entries.findIndex(runsTests);
  const leadIn = leadInOf(entries[at] ?? "");
  const before = [...entries.slice(0, at), leadIn.commands.join("\n")];
  const steps = before.slice(0, before.findLastIndex((each) => !isRoutine(each)) + 1);
  const [matrix] = listOf(tableOf(job.parallel).matrix);
  const first = Object.entries(tableOf(matrix)).map(([key, all]) => [key, listOf(all)[0]]);
  const variables = {
    ...tableOf(job.variables),
    ...Object.fromEntries(first),
    ...leadIn.variables,
  };
  const keys = filled({ services: listOf(job.services), tags: listOf(job.tags) });
  const image = String(tableOf(job.image).name ?? job.image ?? "python");
  const missing = [
    leadIn.isIncomplete && "what the script that runs the tests does first",
    !/^python(:|$)/.test(image) && `its image ${image}`,
    ...listOf(job.extends).map((parent) => !(String(parent) in pipeline) && `what ${parent} has`),
    ...["secrets", "id_tokens", "needs", "dependencies"].map(
      (key) => key in filled(job) && `its ${key}`,
    ),
  ].filter((each) => each !== false);
  const notes = takenNotes(`the job "${name}"`, { ...keys, variables, steps }, missing);
  return { keys, variables, steps, notes };
}

/** A service answers to its aliases, and to its image's name with each slash replaced. */
function hostsOf(service: unknown): string[] {
  const { name = service, alias = "" } = tableOf(service);
  const image = String(name).replace(/[:@][^/]*/g, "");
  return unique([
    ...String(alias).split(/[\s,]+/),
    ...["-", "__"].map((each) => image.replaceAll("/", each)),
  ]);
}

export function gitlabJob(job: Job): CiAddition {
  const path = join(job.repository, ".gitlab-ci.yml");
  const pipeline = readYaml(path);
  const { keys, variables, steps, notes } = testSetUp(pipeline, job.folder);
  const hosts = listOf(keys.services).flatMap(hostsOf);
  const place = (name: string) => join(job.folder, name);
  const judge = [
    'if [ "$CI_COMMIT_BRANCH" = "$CI_DEFAULT_BRANCH" ]; then',
    "  mutsieve run --no-gate",
    "else",
    `  mutsieve run --since ${BASE} --no-gate`,
    "  mutsieve report --format junit --output mutation.xml",
    `  mutsieve report --format html --output mutation.html${rulesOf(job)}`,
    `  mutsieve gate${rulesOf(job)}`,
    "fi",
  ];
  const entry = {
    ...stageIn(pipeline),
    image: `python:${job.python}`,
    ...keys,
    rules: rulesIn(pipeline),
    variables: {
      ...variables,
      ...disposableVariable(hosts),
      GIT_DEPTH: 0,
      MUTSIEVE_MAIN_CACHE: "pull",
    },
    cache: cachesOf(job),
    before_script: [
      ...steps,
      ...(steps.length > 0 ? ['cd "$CI_PROJECT_DIR"'] : []),
      ...(job.folder ? [shellLine(["cd", `./${job.folder}`])] : []),
      ...job.installWithMutsieve,
    ],
    script: [script(judge)],
    artifacts: {
      when: "always",
      expose_as: "Mutation report",
      paths: [place("mutation.html")],
      reports: { junit: place("mutation.xml") },
    },
  };
  if (pipeline.include !== undefined && !hasRequestPipelines(pipeline)) {
    notes.push(
      `The new job runs in branch pipelines. If an included file starts merge request pipelines, GitLab checks only those: then replace the job's last rule with \`if: $CI_PIPELINE_SOURCE == "merge_request_event"\`.`,
    );
  }
  const addition = { path, addTo: (text: string) => addToYaml(text, job.name, entry) };
  return { addition, notes, hasServices: "services" in keys };
}
