import { z } from "zod";
import type { Context } from "../../model/context.js";
import { MutsieveError, throwIfAborted } from "../../model/errors.js";
import { quotedTail } from "../../model/wording.js";
import type { Analysis, AnalyzedFunction } from "../../project/analysis.js";
import { type Helper, withHelper } from "../../system/helper.js";
import type { WorkingCopy } from "../../workspace/working-copy.js";
import { type Fuzzed, fuzzedSchema } from "./findings.js";
import type { Proposal } from "./proposals.js";

/** The import may take this many times the limit for one call. */
const IMPORT_TIME_IN_LIMITS = 60;

export interface FuzzPlan {
  path: string;
  module: string;
  /** The modules of the project, by their paths. */
  sources: Record<string, string>;
  analysis: Analysis;
  targets: AnalyzedFunction[];
  proposals: Map<AnalyzedFunction, Proposal[]>;
  seed: number;
  calls: number;
  /** The limit for one call. */
  seconds: number;
  /** Whether Hypothesis can be imported. */
  canDraw: boolean;
  /** Whether regression tests must be in a TestCase to be found. */
  isUnittest: boolean;
}

/** `lines` has those that can run in each function, by the line of its `def`. */
const importSchema = z.object({
  problem: z.string().nullable(),
  lines: z.record(z.string(), z.array(z.int())).default({}),
});

async function awaitImport(helper: Helper, { path, seconds }: FuzzPlan) {
  const limit = Math.ceil(Math.max(seconds, 1) * IMPORT_TIME_IN_LIMITS);
  let isLate = false;
  const timer = setTimeout(() => {
    isLate = true;
    void helper.stop();
  }, limit * 1000);
  const reply = await helper.receive(importSchema).finally(() => clearTimeout(timer));
  if (reply?.problem === null) return { lines: reply.lines };
  const guardFix = 'Put what a script does under `if __name__ == "__main__":`';
  if (isLate) {
    throw new MutsieveError(
      `Importing ${path} did not end within ${limit} s.`,
      `${guardFix}, or raise --timeout.`,
    );
  }
  const ending = async () => `Python ended with code ${(await helper.process.ended).code}.`;
  const detail = reply?.problem ?? `${await ending()}\n${helper.process.output()}`;
  const problem = new MutsieveError(
    `${path} cannot be imported:\n${quotedTail(detail)}`,
    /^(ModuleNotFound|Import)Error/m.test(detail)
      ? "Install what it imports, or name the environment that has it (--venv, or venv_path)."
      : `Correct it. ${guardFix}.`,
  );
  return { lines: reply?.lines ?? {}, problem };
}

/** Imports the module once in the copy, and fuzzes each target in confined forks. */
export function fuzzInCopy(
  copy: WorkingCopy,
  plan: FuzzPlan,
  context: Context,
): Promise<{ fuzzed: Fuzzed[]; importProblem: MutsieveError | undefined }> {
  const { analysis, targets, proposals, ...settings } = plan;
  const publicMethods = analysis.functions
    .filter(({ kind, isPublic, name }) => kind === "method" && isPublic && !name.startsWith("_"))
    .map(({ qualifiedName }) => qualifiedName);
  const options = { ...copy.processOptions(), signal: context.signal };
  return withHelper("search.fuzz.main", options, async (helper) => {
    context.onProgress?.({ stage: `Importing ${plan.path}` });
    helper.send({ ...settings, driver: null, publicMethods });
    const { lines, problem } = await awaitImport(helper, plan);
    const fuzzed: Fuzzed[] = [];
    for (const target of targets) {
      throwIfAborted(context.signal);
      context.onProgress?.({ stage: "Fuzzing", done: fuzzed.length, total: targets.length });
      const { qualifiedName: name, kind } = target;
      if (!problem) helper.send({ name, kind, proposals: proposals.get(target) ?? [] });
      fuzzed.push({
        target,
        lines: lines[target.line] ?? [],
        reply: problem
          ? { skipped: "only the tests can import its module" }
          : await helper.expect(fuzzedSchema),
      });
    }
    return { fuzzed, importProblem: problem };
  });
}
