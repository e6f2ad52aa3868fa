// Finds the project's own test job, and reads what it does before it runs the tests.
import { type Table, tableAt } from "../project/config-files.js";
import { DISPOSABLE_VARIABLE } from "../workspace/disposable.js";

const ASSIGNMENT = /([A-Za-z_]\w*)=("[^"$`\\]*"|'[^']*'|[^\s"'$`\\;&|()<>~]*)(?=\s|$)/g;
const LEADING_ASSIGNMENTS = /^(export\s+|env\s+)?(\w+=("[^"]*"|'[^']*'|\S*)(\s+|$))+/;
const TESTS =
  /(^|[\s/])(pytest|py\.test|tox|nox|unittest|runtests\.py|(manage\.py|django-admin|django|make|just|hatch|poe|(hatch|pdm|pipenv|pixi)\s+run)\s+tests?)(\s|$)|^(\S*\/)?(run[-_]?)?tests?\.sh\b/;
const INSTALL =
  /^(\S*python\S*\s+-m\s+)?(pip3?|pipx|uv(\s+(pip|tool|python))?|poetry|pdm|pipenv)\s+(install|sync)\b/;
const CHECK =
  /^((\S*python\S*\s+-m|\w+\s+run|uvx)\s+)?(ruff|flake8|pylint|black|isort|mypy|pyright|bandit|pre-commit)(\s|$)/;

export const tableOf = (value: unknown): Table => tableAt({ value }, "value") ?? {};

/** A script's commands, each with its indentation. */
function commandsOf(script: string): string[] {
  return script
    .replace(/\\\r?\n\s*/g, "")
    .split(/\r?\n/)
    .filter((line) => !/^\s*(#|$)/.test(line));
}

function isTestCommand(command: string): boolean {
  const bare = command.trim().replace(LEADING_ASSIGNMENTS, "");
  return TESTS.test(bare) && !/^(echo|mkdir|rm|cp)\s|\s(install|add)\s/.test(bare);
}

export function runsTests(script: string): boolean {
  return commandsOf(script).some((line) => line.split("&&").some(isTestCommand));
}

/** Whether a script only installs Python packages or lints, which the new job can do without. */
export function isRoutine(script: string): boolean {
  return commandsOf(script)
    .flatMap((line) => line.split("&&"))
    .every((command) => INSTALL.test(command.trim()) || CHECK.test(command.trim()));
}

export interface LeadIn {
  /** The commands before the one that runs the tests. */
  commands: string[];
  /** The variables that the script gives to the tests, where their values are plain text. */
  variables: Record<string, string>;
  /** Whether the tests run inside a block, or get variables that a shell computes. */
  isIncomplete: boolean;
}

/** What a script that runs the tests does first. */
export function leadInOf(script: string): LeadIn {
  const lines = commandsOf(script);
  const at = lines.findIndex(runsTests);
  const [line = ""] = lines.slice(at);
  if (/^\s|^(if|for|while|until|case)\s|^[({]/.test(line))
    return { commands: [], variables: {}, isIncomplete: true };
  const parts = line.split("&&").map((part) => part.trim());
  const own = parts.findIndex(isTestCommand);
  const commands = [...lines.slice(0, at), ...parts.slice(0, own)];
  const assignments = [...commands.filter((each) => each.startsWith("export ")), parts[own] ?? ""]
    .map((each) => LEADING_ASSIGNMENTS.exec(each)?.[0] ?? "")
    .join(" ");
  const variables = [...assignments.matchAll(ASSIGNMENT)].map(([, name, value = ""]) => [
    name,
    value.replace(/^(["'])(.*)\1$/, "$2"),
  ]);
  return {
    commands,
    variables: Object.fromEntries(variables),
    isIncomplete: assignments.replace(ASSIGNMENT, "").includes("="),
  };
}

/** Of the jobs that run tests, one that names the project's folder, and then one with services. */
export function likeliest<T extends { job: Table }>(jobs: T[], folder: string): T | undefined {
  const weight = ({ job }: T) =>
    2 * Number(folder !== "" && JSON.stringify(job).includes(folder)) + Number("services" in job);
  return jobs.toSorted((a, b) => weight(b) - weight(a))[0];
}

/** Says what came from the test job called `source`, and what the user still has to add. */
export function takenNotes(source: string, taken: Table, missing: string[]): string[] {
  const parts = Object.keys(filled(taken));
  return [
    parts.length > 0 &&
      `From ${source}, the new job takes: ${parts.join(", ")}. Check that these are all that the tests need.`,
    missing.length > 0 &&
      `Not taken from ${source}: ${missing.join("; ")}. Add what the tests need to the new job, but give mutants no access to data that matters.`,
  ].filter((note) => note !== false);
}

/** The variable that lets mutants use a job's services, which end with the job. */
export function disposableVariable(hosts: string[]): Table {
  const entries = hosts.filter((host) => /^[\w.-]+$/.test(host)).map((host) => `${host}:*`);
  return entries.length > 0 ? { [DISPOSABLE_VARIABLE]: entries.join(" ") } : {};
}

/** The entries that have something in them. */
export function filled(table: Table): Table {
  const isEmpty = (value: unknown) =>
    value === undefined || (typeof value === "object" && Object.keys(value ?? {}).length === 0);
  return Object.fromEntries(Object.entries(table).filter(([, value]) => !isEmpty(value)));
}
