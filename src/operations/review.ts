import { z } from "zod";
import { analyseGaps, analysisSchema } from "../author/review-analysis.js";
import { fileGapsSchema, gapsOfTestedFile, gapsOfUntestedFile } from "../author/review-gaps.js";
import type { Context } from "../model/context.js";
import { MutsieveError } from "../model/errors.js";
import { operation, type ProjectInput, projectInput } from "../model/operation.js";
import { notMutatedSchema } from "../model/run.js";
import { NoTestsError } from "../new-tests/runner.js";
import { readProjectFiles } from "../project/project.js";
import { locateFile, withOwnFolder } from "../project/target-file.js";
import { Model } from "../provider/model.js";
import { ModelError } from "../provider/service-errors.js";
import { modelInput } from "../provider/settings.js";
import { usageSchema } from "../provider/usage.js";
import { withSession } from "../workspace/session.js";
import { type RunResult, run } from "./run.js";

const MUTANTS_FOR_ANALYSIS = 40;

export const reviewInput = projectInput.extend({
  ...modelInput,
  file: z.string().min(1).describe("The Python file to review."),
  limit: z.int().min(1).default(10).describe("Gaps to list."),
  skipFailing: z.boolean().optional(),
});
export type ReviewInput = z.input<typeof reviewInput>;

export const reviewResult = fileGapsSchema.extend({
  file: z.string(),
  notMutated: z.array(notMutatedSchema),
  analysis: analysisSchema.optional().describe("The model's opinion. Nothing in it has been run."),
  usage: usageSchema.optional().describe("Absent when no model is set."),
  modelFailure: z.string().optional().describe("Why there is no analysis."),
});
export type ReviewResult = z.infer<typeof reviewResult>;

function requireSource(root: string, path: string): void {
  if (readProjectFiles(root).layout.sources.includes(path)) return;
  throw new MutsieveError(
    `${path} is not one of the source files of ${root}.`,
    "Give a Python file that is not a test. `mutsieve doctor` lists the sources, and source_paths under [tool.mutsieve] sets them.",
  );
}

/** `undefined` when the project has no tests. */
function runIfTested(
  where: ProjectInput,
  path: string,
  context: Context,
): Promise<RunResult | undefined> {
  return run({ ...where, targets: [path], gate: false }, context).catch((error) => {
    if (error instanceof NoTestsError) return undefined;
    throw error;
  });
}

/** Mutation-tests one file, and says what its tests miss. A model, if one is set, adds its advice. */
export const review = operation(reviewInput, async (input, context): Promise<ReviewResult> => {
  const { root, path } = locateFile(input);
  const model = Model.optional(input, context);
  const wanted = Math.max(input.limit, model ? MUTANTS_FOR_ANALYSIS : 0);
  const { judged, source, fileGaps } = await withOwnFolder({ root, path }, async (project) => {
    requireSource(project, path);
    const where = { ...input, project };
    const judged = await runIfTested(where, path, context);
    const find = judged ? gapsOfTestedFile : gapsOfUntestedFile;
    return {
      judged,
      ...(await withSession(where, context, (session) => find(session, path, wanted))),
    };
  });
  const result = {
    file: path,
    ...fileGaps,
    gaps: fileGaps.gaps.slice(0, input.limit),
    mutants: fileGaps.mutants.slice(0, input.limit),
    notMutated: (judged?.notMutated ?? []).filter(({ file }) => file === path),
    usage: model?.usage,
  };
  const gaps = [...fileGaps.gaps, ...fileGaps.mutants].slice(0, MUTANTS_FOR_ANALYSIS);
  if (!model || gaps.length === 0) return result;
  context.onProgress?.({ stage: "Asking the model for its analysis" });
  try {
    return { ...result, analysis: await analyseGaps(model, source, fileGaps.score, gaps) };
  } catch (error) {
    if (!(error instanceof ModelError)) throw error;
    return { ...result, modelFailure: error.message };
  }
});
