import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { halves } from "../../model/collections.js";
import { throwIfAborted } from "../../model/errors.js";
import type { SourceFile } from "../../model/outline.js";
import { checkCache } from "../../system/faults.js";
import { readJson, remove } from "../../system/files.js";
import { withHelper } from "../../system/helper.js";
import { startMutmut } from "./command.js";
import { readGeneratedFile } from "./generated-file.js";
import { cannotRun, type Generation, largestFirst, lastLine, writeSettings } from "./generation.js";
import { stagedText } from "./staging.js";

/** mutmut prints this once every file is written. It would go on to look for tests. */
const GENERATION_DONE = /done in \d+ms/;

/** Has `mutmut run` write the mutants of some files, in a folder with no tests. */
class StagedFiles {
  /** Plain names keep the project's modules from shadowing mutmut's own. */
  private readonly names: Map<SourceFile, string>;

  constructor(
    private readonly generation: Generation,
    files: SourceFile[],
  ) {
    const { folder } = generation;
    this.names = new Map(files.map((file, index) => [file, `staged/file${index}.py`]));
    mkdirSync(join(folder, "staged"));
    for (const [file, name] of this.names) writeFileSync(join(folder, name), stagedText(file));
  }

  outputOf(file: SourceFile): string {
    return join(this.generation.folder, "mutants", this.names.get(file) ?? "");
  }

  isDone(file: SourceFile): boolean {
    return readJson(`${this.outputOf(file)}.meta`, z.object({})) !== undefined;
  }

  /** Returns mutmut's output. */
  private async run(files: SourceFile[]): Promise<string> {
    const { workspace, mutmut, folder, jobs, context } = this.generation;
    writeSettings(
      this.generation,
      largestFirst(files).flatMap((file) => this.names.get(file) ?? []),
    );
    for (const file of files) remove(this.outputOf(file));
    const args = ["run", "--max-children", String(Math.min(jobs, files.length))];
    const onOutput = () => {
      if (GENERATION_DONE.test(running.output().slice(-2000))) void running.kill();
    };
    const { interpreter } = workspace.project;
    const running = await startMutmut(
      interpreter,
      mutmut,
      args,
      { cwd: folder, onOutput },
      context,
    );
    const { output } = await running.ended;
    throwIfAborted(context.signal);
    return output;
  }

  /** Runs mutmut on the files. One bad file stops it, so a failed batch is tried again in halves. */
  async runAll(files: SourceFile[]): Promise<void> {
    const { workspace, mutmut, onFile } = this.generation;
    const output = await this.run(files);
    // Otherwise a full disk would be stored as a file that mutmut cannot mutate.
    checkCache(workspace.folder);
    const missing = files.filter((file) => !this.isDone(file));
    if (missing.length === 0) return;
    const hasStarted = [...this.names.keys()].some((file) => this.isDone(file));
    if (!hasStarted && !output.includes("Generating mutants")) throw cannotRun(mutmut, output);
    if (files.length === 1) {
      for (const file of missing) onFile(file, { problem: lastLine(output) });
      return;
    }
    for (const half of halves(missing)) await this.runAll(half);
  }
}

/** Works with any mutmut 3, but slowly: mutmut writes a whole function for each mutant. */
export async function generateByCommand(
  generation: Generation,
  files: SourceFile[],
): Promise<void> {
  const { workspace, context, onFile } = generation;
  const staged = new StagedFiles(generation, files);
  await staged.runAll(files);
  const options = { python: workspace.project.interpreter.executable, signal: context.signal };
  await withHelper("syntax.generated", options, async (finder) => {
    for (const file of files.filter((each) => staged.isDone(each)))
      onFile(file, await readGeneratedFile(finder, staged.outputOf(file), file));
  });
}
