// With `mutate_only_covered_lines`, code that coverage.py leaves out gets no mutants.
import { z } from "zod";
import type { Context } from "../model/context.js";
import { MutsieveError } from "../model/errors.js";
import type { Mutant } from "../model/mutant.js";
import { Helper } from "../system/helper.js";
import { helperCommand } from "../system/process.js";
import { ensureTool } from "../workspace/tools.js";
import type { Workspace } from "../workspace/workspace.js";

const replySchema = z.union([
  z.object({ problem: z.string() }),
  z.object({ lines: z.record(z.string(), z.array(z.number())) }),
]);

async function excludedLines({ project, base }: Workspace, paths: string[], context: Context) {
  const { folder = "" } = await ensureTool(project.interpreter, "coverage", context);
  const python = project.interpreter.executable;
  // The settings may name a plugin of the environment's, such as covdefaults.
  const command = [...helperCommand(python, "syntax.excluded", ["-B"]), folder];
  const helper = await Helper.ofCommand("syntax.excluded", command, {
    python,
    cwd: base,
    signal: context.signal,
  });
  helper.send({ paths });
  const reply = await helper.expect(replySchema).finally(() => helper.stop());
  if ("lines" in reply) return reply.lines;
  throw new MutsieveError(
    `coverage.py cannot tell which lines it leaves out: ${reply.problem}`,
    "Correct its settings, or turn off mutmut's mutate_only_covered_lines.",
  );
}

/** Removes from each file's mutants those that change such a line. The others keep their names. */
export async function removeExcluded(
  workspace: Workspace,
  mutants: Map<string, Mutant[]>,
  context: Context,
): Promise<void> {
  if (mutants.size === 0) return;
  const excluded = await excludedLines(workspace, [...mutants.keys()], context);
  for (const [path, inFile] of mutants) {
    const isKept = ({ line, endLine }: Mutant) =>
      !excluded[path]?.some((each) => line <= each && each <= endLine);
    mutants.set(path, inFile.filter(isKept));
  }
}
