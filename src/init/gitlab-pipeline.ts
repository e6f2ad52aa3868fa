// Reads a .gitlab-ci.yml as GitLab does, as far as one file can tell.
import { type Table, tableAt } from "../project/config-files.js";
import { tableOf } from "./test-job.js";

/** GitLab's own limit. It also ends a cycle. */
const DEEPEST_EXTENDS = 11;
const INHERITED = ["image", "services", "before_script", "tags"];
const OPERAND = String.raw`\$\{?\w+\}?|"[^"]*"|'[^']*'|null|/(?:\\.|[^/])*/\w*`;
const COMPARISON = new RegExp(String.raw`(${OPERAND})(?:\s*([=!][=~])\s*(${OPERAND}))?`, "g");

export const listOf = (value: unknown): unknown[] => [value ?? []].flat(DEEPEST_EXTENDS);

function extended(pipeline: Table, job: Table, depth = 0): Table {
  const parents = depth < DEEPEST_EXTENDS ? listOf(job.extends) : [];
  const all = parents.map((name) => extended(pipeline, tableOf(pipeline[String(name)]), depth + 1));
  const variables = Object.assign({}, ...[...all, job].map((each) => each.variables));
  return Object.assign({}, ...all, job, { variables });
}

/** Each job, with what it extends and what it gets by default. */
export function jobsOf(pipeline: Table): { name: string; job: Table }[] {
  const defaults = Object.entries({ ...pipeline, ...tableOf(pipeline.default) }).filter(([key]) =>
    INHERITED.includes(key),
  );
  return Object.entries(pipeline)
    .filter(([name]) => !name.startsWith("."))
    .map(([name, job]) => ({ name, job: extended(pipeline, tableOf(job)) }))
    .filter(({ job }) => ["script", "trigger", "run", "extends"].some((key) => key in job))
    .map(({ name, job }) => ({ name, job: { ...Object.fromEntries(defaults), ...job } }));
}

/** An operand's value in the pipeline of a typical merge request. */
function valueInRequest(operand: string): string | undefined {
  if (/^["']/.test(operand)) return operand.slice(1, -1);
  const name = operand.replace(/[${}]/g, "");
  if (name === "CI_PIPELINE_SOURCE") return "merge_request_event";
  if (/^CI_(DEFAULT_BRANCH|MERGE_REQUEST_TARGET_BRANCH_NAME)$/.test(name)) return "main";
  const isSet = /^CI_(MERGE_REQUEST_|OPEN_MERGE_REQUESTS|PROJECT_|COMMIT_(?!BRANCH|TAG))/;
  return isSet.test(name) ? "other" : undefined;
}

function matches(value: string | undefined, pattern: string): boolean {
  const [, source, flags = ""] = /^\/(.*)\/(\w*)$/.exec(pattern) ?? [];
  try {
    return source !== undefined && new RegExp(source, flags).test(value ?? "");
  } catch {
    return false; // GitLab's RE2 has some syntax that JavaScript lacks.
  }
}

function holdsInRequest(condition: string): boolean {
  let text = condition
    .replace(COMPARISON, (_, left: string, operator: string | undefined, right: string) => {
      const value = valueInRequest(left);
      if (operator === undefined) return value ? "T" : "F";
      const isAlike = operator[1] === "~" ? matches(value, right) : value === valueInRequest(right);
      return isAlike === (operator[0] === "=") ? "T" : "F";
    })
    .replace(/\s/g, "");
  const truth = (flat: string) =>
    flat.split("||").some((all) => all.split("&&").every((each) => /^(T|!F)$/.test(each)));
  while (/\([^()]*\)/.test(text))
    text = text.replace(/\(([^()]*)\)/, (_, inner) => (truth(inner) ? "T" : "F"));
  return truth(text);
}

/** The first rule that applies decides. */
function allowsRequests(rules: unknown): boolean {
  const rule = listOf(rules)
    .map((each) => tableAt({ each }, "each"))
    .find((each) => each && (typeof each.if !== "string" || holdsInRequest(each.if)));
  return rule !== undefined && rule.when !== "never";
}

/**
 * Whether a merge request gets a pipeline of its own. A job with no rules is only in the branch's
 * pipeline, unless the workflow has rules.
 */
export function hasRequestPipelines(pipeline: Table): boolean {
  const { rules: workflow } = tableOf(pipeline.workflow);
  if (workflow !== undefined && !allowsRequests(workflow)) return false;
  const jobs = jobsOf(pipeline);
  // Included jobs cannot be seen from here, and may have no rules.
  if (jobs.length === 0) return workflow !== undefined || pipeline.include === undefined;
  return jobs.some(({ job: { rules, only } }) => {
    if (rules !== undefined) return allowsRequests(rules);
    if (only === undefined) return workflow !== undefined;
    return listOf(tableOf(only).refs ?? only).includes("merge_requests");
  });
}
