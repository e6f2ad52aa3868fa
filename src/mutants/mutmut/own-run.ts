import { cpSync, mkdirSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { stringify } from "smol-toml";
import type { Context } from "../../model/context.js";
import { MutsieveError } from "../../model/errors.js";
import type { SourceFile } from "../../model/outline.js";
import { quotedTail } from "../../model/wording.js";
import { readToml, type Table, tableAt } from "../../project/config-files.js";
import type { Project } from "../../project/project.js";
import { listFolder } from "../../system/files.js";
import { type Ending, helperCommand, runProcess } from "../../system/process.js";
import type { Tool } from "../../workspace/tools.js";
import type { WorkingCopy } from "../../workspace/working-copy.js";
import type { Workspace } from "../../workspace/workspace.js";
import { isMutmut2, MUTMUT_VARIABLES } from "./command.js";
import { CACHE_FILE_2, readState2 } from "./state2.js";
import { type MutmutResults, readState3 } from "./state3.js";

export interface OwnRun {
  workspace: Workspace;
  mutmut: Tool;
  files: SourceFile[];
  pytestArguments: string[];
  jobs: number;
}

const OUTPUT_FOLDER = "mutants";

/** mutmut takes commands and PYTEST_ADDOPTS as text for Python's `shlex`. No shell reads it. */
function forShlex(words: string[]): string {
  return words.map((word) => `'${word.replaceAll("'", `'"'"'`)}'`).join(" ");
}

function neutralOptions({ interpreter: { packages } }: Project): string[] {
  return [
    ...(packages.has("pytest-cov") ? ["--no-cov"] : []),
    ...(packages.has("pytest-xdist") ? ["-n0"] : []),
    ...(packages.has("pytest-randomly") ? ["-pno:randomly"] : []),
    ...(packages.has("pytest-random-order") ? ["--random-order-bucket=none"] : []),
  ];
}

function runInCopy(
  run: OwnRun,
  copy: WorkingCopy,
  args: string[],
  searchPath: string[],
  context: Context,
): Promise<Ending> {
  const options = copy.processOptions({
    ...MUTMUT_VARIABLES,
    PYTEST_ADDOPTS: [
      process.env.PYTEST_ADDOPTS ?? "",
      forShlex(neutralOptions(run.workspace.project)),
    ].join(" "),
    PYTHONPATH: [...searchPath, process.env.PYTHONPATH].filter(Boolean).join(delimiter),
  });
  const onOutput = (text: string) => {
    const [, done, total] = [...text.matchAll(/(\d+)\/(\d+) /g)].at(-1) ?? [];
    if (total)
      context.onProgress?.({ stage: "Running mutmut", done: Number(done), total: Number(total) });
  };
  return runProcess([...helperCommand(copy.python, "mutmut_command"), "test", "", ...args], {
    ...options,
    onOutput,
    signal: context.signal,
  });
}

function failed({ version }: Tool, output: string): MutsieveError {
  return new MutsieveError(
    `\`mutmut run\` (${version}) failed on this project:\n${quotedTail(output.replaceAll("\r", "\n"), 15)}`,
    "Run mutsieve with `--runner fast`, which takes only the mutants from mutmut.",
  );
}

/** A value from setup.cfg, as TOML would hold it. */
function tomlValue(key: string, value: unknown): unknown {
  if (typeof value !== "string") return value;
  if (/^(true|false)$/i.test(value)) return value.toLowerCase() === "true";
  if (/^-?[\d.]+$/.test(value)) return Number(value);
  return /^(also_copy|do_not_|disable_|pytest_|type_check|preload_modules$|cache_inv)/.test(key)
    ? value.split("\n").filter(Boolean)
    : value;
}

function settingsFor3({ workspace: { project }, files, pytestArguments }: OwnRun): Table {
  const {
    source_paths,
    only_mutate,
    tests_dir,
    mutants_dir,
    also_copy,
    pytest_add_cli_args_test_selection,
    ...kept
  } = project.mutmutSettings.raw;
  const isPath = (argument: string) =>
    project.tree.entries.has(argument.replace(/^\.\/|\/$|::.*/g, ""));
  return {
    ...Object.fromEntries(Object.entries(kept).map(([key, value]) => [key, tomlValue(key, value)])),
    ...project.mutmutSettings.generation,
    paths_to_mutate: files.map(({ path }) => path),
    pytest_add_cli_args: pytestArguments.filter((argument) => !isPath(argument)),
    tests_dir: pytestArguments.filter(isPath),
  };
}

async function run3(run: OwnRun, copy: WorkingCopy, context: Context): Promise<MutmutResults> {
  const { project } = run.workspace;
  const pyproject = readToml(copy.root, "pyproject.toml") ?? {};
  copy.write(
    "pyproject.toml",
    stringify({ ...pyproject, tool: { ...tableAt(pyproject, "tool"), mutmut: settingsFor3(run) } }),
  );
  // mutmut tests in its output folder, and by itself copies too little of the project there.
  const output = join(copy.root, OUTPUT_FOLDER);
  const entries = listFolder(copy.root).filter((name) => name !== OUTPUT_FOLDER);
  mkdirSync(output, { recursive: true });
  const mutated = new Set(run.files.map(({ path }) => join(copy.root, path)));
  const filter = (path: string) => !mutated.has(path) && !path.endsWith("__pycache__");
  for (const name of entries)
    cpSync(join(copy.root, name), join(output, name), {
      recursive: true,
      verbatimSymlinks: true,
      filter,
    });
  const roots = project.layout.importRoots.map((root) => join(output, root));
  const ending = await runInCopy(
    run,
    copy,
    ["run", "--max-children", String(run.jobs)],
    roots.filter((root) => root !== output && root !== join(output, "src")),
    context,
  );
  if (ending.code !== 0) throw failed(run.mutmut, ending.output);
  return readState3(output, run.files, project.interpreter.executable, context);
}

async function run2(run: OwnRun, copy: WorkingCopy, context: Context): Promise<MutmutResults> {
  const { project, folder } = run.workspace;
  const command = forShlex([
    "python",
    "-m",
    "pytest",
    "-x",
    "--assert=plain",
    ...run.pytestArguments,
  ]);
  // mutmut 2 insists on a test folder, and mutates nothing in it.
  const tests = "mutsieve-tests/placeholder";
  copy.write(tests, "");
  const args = [
    ...[
      "run",
      "--simple-output",
      "--CI",
      `--paths-to-mutate=${run.files.map(({ path }) => path).join(",")}`,
      `--tests-dir=${dirname(tests)}`,
    ],
    ...(project.mutmutSettings.raw.runner ? [] : [`--runner=${command}`]),
  ];
  const ending = await runInCopy(run, copy, args, [], context);
  if (ending.code !== 0) throw failed(run.mutmut, ending.output);
  const state = {
    cachePath: join(copy.root, CACHE_FILE_2),
    scratch: join(folder, "staging"),
    interpreter: project.interpreter,
    mutmut: run.mutmut,
  };
  return readState2(state, run.files, context);
}

/** Runs `mutmut run` itself in a working copy, and reads what it leaves there. */
export async function runMutmutItself(run: OwnRun, context: Context): Promise<MutmutResults> {
  const copy = run.workspace.copy();
  context.onProgress?.({ stage: "Running mutmut" });
  try {
    return await (isMutmut2(run.mutmut.version) ? run2 : run3)(run, copy, context);
  } finally {
    copy.takeEvents();
    copy.restore();
  }
}
