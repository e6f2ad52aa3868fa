import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "smol-toml";
import { z } from "zod";
import type { Context } from "../../model/context.js";
import { MutsieveError, throwIfAborted } from "../../model/errors.js";
import type { Mutant } from "../../model/mutant.js";
import type { SourceFile } from "../../model/outline.js";
import type { NotMutated } from "../../model/run.js";
import { quotedTail } from "../../model/wording.js";
import { checkCache } from "../../system/faults.js";
import { readJson, remove } from "../../system/files.js";
import { withHelper } from "../../system/helper.js";
import type { Tool } from "../../workspace/tools.js";
import type { Workspace } from "../../workspace/workspace.js";
import { startMutmut } from "./command.js";
import { readGeneratedFile } from "./generated-file.js";
import { stagedText } from "./staging.js";

export interface Generated {
  mutants: Map<string, Mutant[]>;
  notMutated: NotMutated[];
}

/** mutmut prints this once every file is written. It would go on to look for tests. */
const GENERATION_DONE = /done in \d+ms/;

/** Has mutmut make the mutants of some files, in a folder with no tests. */
class Generation {
  private readonly folder: string;
  /** Plain names keep the project's modules from shadowing mutmut's own. */
  private readonly names: Map<SourceFile, string>;

  constructor(
    private readonly workspace: Workspace,
    private readonly mutmut: Tool,
    files: SourceFile[],
    private readonly jobs: number,
    private readonly context: Context,
  ) {
    this.folder = join(workspace.folder, "staging");
    this.names = new Map(files.map((file, index) => [file, `staged/file${index}.py`]));
    remove(this.folder);
    mkdirSync(join(this.folder, "staged"), { recursive: true });
    for (const [file, name] of this.names) writeFileSync(join(this.folder, name), stagedText(file));
  }

  outputOf(file: SourceFile): string {
    return join(this.folder, "mutants", this.names.get(file) ?? "");
  }

  isDone(file: SourceFile): boolean {
    return readJson(`${this.outputOf(file)}.meta`, z.object({})) !== undefined;
  }

  /** Returns mutmut's output. */
  async run(files: SourceFile[]): Promise<string> {
    const { interpreter, mutmutSettings } = this.workspace.project;
    // The largest first, so that no core is left with it at the end.
    const paths = files
      .toSorted((a, b) => b.text.length - a.text.length)
      .map((file) => this.names.get(file));
    const settings = {
      ...mutmutSettings.generation,
      paths_to_mutate: paths,
      use_git_change_detection: false,
    };
    writeFileSync(join(this.folder, "pyproject.toml"), stringify({ tool: { mutmut: settings } }));
    for (const file of files) remove(this.outputOf(file));
    const args = ["run", "--max-children", String(Math.min(this.jobs, files.length))];
    const onOutput = () => {
      if (GENERATION_DONE.test(running.output().slice(-2000))) void running.kill();
    };
    const running = await startMutmut(
      interpreter,
      this.mutmut,
      args,
      { cwd: this.folder, onOutput },
      this.context,
    );
    const { output } = await running.ended;
    throwIfAborted(this.context.signal);
    return output;
  }

  get hasStarted(): boolean {
    return [...this.names.keys()].some((file) => this.isDone(file));
  }

  /** One file that mutmut cannot handle stops it, so the rest are tried again in halves. */
  async runAll(files: SourceFile[]): Promise<NotMutated[]> {
    const output = await this.run(files);
    // Otherwise a full disk would be stored as a file that mutmut cannot mutate.
    checkCache(this.workspace.folder);
    const missing = files.filter((file) => !this.isDone(file));
    if (missing.length === 0) return [];
    if (!this.hasStarted && !output.includes("Generating mutants"))
      throw cannotRun(this.mutmut, output);
    if (files.length === 1) {
      const reason = `mutmut failed on it: ${output.trim().split("\n").at(-1)}`;
      return missing.map(({ path }) => ({ file: path, reason }));
    }
    const middle = Math.ceil(missing.length / 2);
    const failures: NotMutated[] = [];
    for (const half of [missing.slice(0, middle), missing.slice(middle)]) {
      if (half.length > 0) failures.push(...(await this.runAll(half)));
    }
    return failures;
  }

  close(): void {
    remove(this.folder);
  }
}

function cannotRun(mutmut: Tool, output: string): MutsieveError {
  return new MutsieveError(
    `mutmut ${mutmut.version} cannot run here:\n${quotedTail(output, 6)}`,
    mutmut.folder
      ? `Check mutmut's settings in the project. If they are right, remove ${mutmut.folder} to have it installed again, or choose another interpreter with --python.`
      : "Check mutmut's settings in the project. If they are right, upgrade mutmut or uninstall it: mutsieve then uses a tested version of its own.",
  );
}

export async function generateMutants(
  workspace: Workspace,
  mutmut: Tool,
  files: SourceFile[],
  jobs: number,
  context: Context,
): Promise<Generated> {
  const generated: Generated = {
    mutants: new Map(files.map(({ path }) => [path, []])),
    notMutated: [],
  };
  const withFunctions = files.filter(({ outline }) => outline.functions.length > 0);
  if (withFunctions.length === 0) return generated;
  const generation = new Generation(workspace, mutmut, withFunctions, jobs, context);
  try {
    generated.notMutated = await generation.runAll(withFunctions);
    const options = { python: workspace.project.interpreter.executable, signal: context.signal };
    await withHelper("generated", options, async (finder) => {
      for (const file of withFunctions.filter((each) => generation.isDone(each))) {
        const { mutants, mismatched } = await readGeneratedFile(
          finder,
          generation.outputOf(file),
          file,
        );
        generated.mutants.set(file.path, mutants);
        const reason = "mutmut did not reproduce this function exactly";
        generated.notMutated.push(...mismatched.map((line) => ({ file: file.path, line, reason })));
      }
    });
    return generated;
  } finally {
    generation.close();
  }
}
