import { z } from "zod";
import type { SourceFile } from "../../model/outline.js";
import { checkCache } from "../../system/faults.js";
import type { Helper } from "../../system/helper.js";
import { startGenerator } from "./command.js";
import { mutantsOfFunctions, type ReadMutants } from "./function-mutants.js";
import { cannotRun, type Generation, largestFirst, lastLine, writeSettings } from "./generation.js";
import { stagedText } from "./staging.js";

/** Mutating this much source takes several times as long as starting a process does. */
const CHARACTERS_PER_PROCESS = 100_000;

const functionsSchema = z.record(
  z.string(),
  z.object({ code: z.string(), edits: z.array(z.tuple([z.number(), z.number(), z.string()])) }),
);
const replySchema = z.union([
  z.object({ problem: z.string() }),
  z.object({ functions: functionsSchema }),
]);

function readFunctions(file: SourceFile, functions: z.infer<typeof functionsSchema>): ReadMutants {
  // Python normalises the names in the outline, and mutmut does not.
  const byName = new Map(
    Object.entries(functions).map(([name, each]) => [name.normalize("NFKC"), each]),
  );
  return mutantsOfFunctions(file, (name, original, restoreName) => {
    const found = byName.get(name);
    if (!found) return { edits: [] };
    // Every edit lies after the function's name, which may be another in the staged text.
    const shift = original.length - found.code.length;
    return {
      code: restoreName(found.code),
      edits: found.edits.map(([start, end, replacement], index) => ({
        number: String(index + 1),
        patch: { start: start + shift, end: end + shift, replacement },
      })),
    };
  });
}

/** Takes files from the queue until it is empty or the helper dies. */
async function mutateQueued(generation: Generation, helper: Helper, queue: SourceFile[]) {
  const { workspace, mutmut, onFile } = generation;
  const lastWords = async () => {
    const { output } = await helper.process.ended;
    // Otherwise a full disk would be stored as a file that mutmut cannot mutate.
    checkCache(workspace.folder);
    return output;
  };
  if (!(await helper.receive(z.object({})))) throw cannotRun(mutmut, await lastWords());
  for (let file = queue.shift(); file; file = queue.shift()) {
    helper.send({ path: file.path, code: stagedText(file) });
    const reply = await helper.receive(replySchema);
    if (!reply) return onFile(file, { problem: lastLine(await lastWords()) || "Python crashed" });
    if ("functions" in reply) onFile(file, readFunctions(file, reply.functions));
    else onFile(file, { problem: reply.problem.split("\n")[0] ?? "" });
  }
}

/** Calls mutmut's generator directly, so it is only for the version that mutsieve is tested with. */
export async function generateByHelper(generation: Generation, files: SourceFile[]): Promise<void> {
  const { workspace, mutmut, folder, jobs, context } = generation;
  // mutmut insists on a source path, though nothing is read from it.
  writeSettings(generation, ["staged"]);
  const queue = largestFirst(files);
  const work = async () => {
    while (queue.length > 0) {
      const helper = await startGenerator(workspace.project.interpreter, mutmut, folder, context);
      try {
        await mutateQueued(generation, helper, queue);
      } catch (error) {
        queue.length = 0;
        throw error;
      } finally {
        await helper.stop();
      }
    }
  };
  const size = files.reduce((sum, { text }) => sum + text.length, 0);
  const processes = Math.min(jobs, files.length, Math.ceil(size / CHARACTERS_PER_PROCESS));
  const outcomes = await Promise.allSettled(Array.from({ length: processes }, work));
  for (const outcome of outcomes) if (outcome.status === "rejected") throw outcome.reason;
  checkCache(workspace.folder);
}
