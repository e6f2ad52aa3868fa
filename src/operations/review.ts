import { z } from "zod";
import { adviceSchema, adviseTests } from "../author/review-advice.js";
import { fileGapsSchema, gapsOfTestedFile, gapsOfUntestedFile } from "../author/review-gaps.js";
import type { Context } from "../model/context.js";
import { MutsieveError } from "../model/errors.js";
import { operation, type ProjectInput, projectInput } from "../model/operation.js";
import { notMutatedSchema } from "../model/run.js";
import { NoTestsError } from "../new-tests/runner.js";
import { readProjectFiles } from "../project/project.js";
import { locateFile, withOwnFolder } from "../project/target-file.js";
import { BatchClient } from "../provider/batches.js";
import { Model } from "../provider/model.js";
import { modelInput, networkInput } from "../provider/settings.js";
import { usageSchema } from "../provider/usage.js";
import { withSession } from "../workspace/session.js";
import { type RunResult, run } from "./run.js";

export const reviewInput = projectInput.extend({
  ...modelInput,
  ...networkInput,
  file: z.string().min(1).describe("The Python file to review."),
  limit: z.int().min(1).default(10).describe("Gaps to list."),
  skipFailing: z.boolean().optional(),
});
export type ReviewInput = z.input<typeof reviewInput>;

export const reviewResult = fileGapsSchema.extend({
  file: z.string(),
  notMutated: z.array(notMutatedSchema),
  analysis: adviceSchema.optional().describe("The model's tests for gaps with no witness."),
  usage: usageSchema.optional().describe("Absent when no model is set."),
  modelFailure: z.string().optional().describe("Why the model's part is incomplete."),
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
  where: ProjectInput & { skipFailing: boolean | undefined },
  path: string,
  context: Context,
): Promise<RunResult | undefined> {
  return run({ ...where, targets: [path], gate: false }, context).catch((error) => {
    if (error instanceof NoTestsError) return undefined;
    throw error;
  });
}

/** Mutation-tests one file, and says what its tests miss. A model, if one is set, adds tests. */
export const review = operation(reviewInput, async (input, context): Promise<ReviewResult> => {
  const { root, path } = locateFile(input);
  const model = Model.optional(input, context);
  const client = model && new BatchClient(model);
  return withOwnFolder({ root, path }, async (project) => {
    requireSource(project, path);
    const where = { project, python: input.python, venv: input.venv };
    const judged = await runIfTested({ ...where, skipFailing: input.skipFailing }, path, context);
    const find = judged ? gapsOfTestedFile : gapsOfUntestedFile;
    const { fileGaps, analysis } = await withSession(where, context, async (session) => {
      const reviewed = await find(session, path, input.limit);
      const targets = client ? await reviewed.unexplained() : [];
      if (!client || targets.length === 0) return { ...reviewed, analysis: undefined };
      const analysis = await adviseTests(session, client, path, targets, !input.allowNetwork);
      return { ...reviewed, analysis };
    });
    return {
      file: path,
      ...fileGaps,
      notMutated: (judged?.notMutated ?? []).filter(({ file }) => file === path),
      analysis,
      usage: model?.usage,
      modelFailure: client?.failure?.message,
    };
  });
});
