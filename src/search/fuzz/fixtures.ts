import type { Context } from "../../model/context.js";
import { throwIfAborted } from "../../model/errors.js";
import type { Project } from "../../project/project.js";
import { withHelper } from "../../system/helper.js";
import type { WorkingCopy } from "../../workspace/working-copy.js";
import { hostSettings } from "../host.js";
import type { FuzzPlan } from "./driver.js";
import { type Fuzzed, functionLines, fuzzedSchema, isExercised, joined } from "./findings.js";

/** Fuzzes what plain calls did not reach by varying the project's tests, which have its fixtures. */
export async function fuzzWithFixtures(
  copy: WorkingCopy,
  project: Project,
  { path, module, sources, analysis, seed, calls, seconds }: FuzzPlan,
  direct: Fuzzed[],
  context: Context,
): Promise<Fuzzed[]> {
  const lines = functionLines(direct, []);
  const wanting = direct.flatMap((fuzzed, index) => {
    const line = lines[index];
    const hasFailed =
      "findings" in fuzzed.reply && fuzzed.reply.findings.some(({ doubt }) => !doubt);
    const isDone = line?.missedLines.length === 0 && (isExercised(line) || hasFailed);
    return line && !isDone ? { fuzzed, missed: line.missedLines } : [];
  });
  if (wanting.length === 0) return direct;
  const start = {
    ...hostSettings(project),
    path,
    module,
    sources,
    seed,
    calls,
    seconds,
    text: analysis.source,
  };
  const options = { ...copy.processOptions(), signal: context.signal };
  const results = new Map<Fuzzed, Fuzzed>();
  await withHelper("search.fuzz.main", options, async (helper) => {
    helper.send(start);
    for (const { fuzzed, missed } of wanting) {
      throwIfAborted(context.signal);
      const stage = "Fuzzing with the tests' fixtures";
      context.onProgress?.({ stage, done: results.size, total: wanting.length });
      const { name, className, firstLine, line, endLine } = fuzzed.target;
      const aim = [missed[0] ?? line, missed.at(-1) ?? endLine];
      helper.send({ name, className, lines: [firstLine, endLine], aim });
      results.set(fuzzed, joined(fuzzed, await helper.expect(fuzzedSchema)));
    }
  });
  return direct.map((each) => results.get(each) ?? each);
}
