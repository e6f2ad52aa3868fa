import { z } from "zod";
import { proposeBugs } from "../author/bug-proposals.js";
import { adviceSchema, adviseTests } from "../author/review-advice.js";
import { bugsSchema, judgeBugs } from "../author/review-bugs.js";
import {
  fileGapsSchema,
  gapsOfTestedFile,
  gapsOfUntestedFile,
  type Reviewed,
  reviewOperators,
} from "../author/review-gaps.js";
import type { Context } from "../model/context.js";
import { MutsieveError } from "../model/errors.js";
import { operation, type ProjectInput, projectInput } from "../model/operation.js";
import { notMutatedSchema } from "../model/run.js";
import { NoTestsError } from "../new-tests/runner.js";
import { type ProjectFiles, readProjectFiles } from "../project/project.js";
import { locateFile, withOwnFolder } from "../project/target-file.js";
import { BatchClient } from "../provider/batches.js";
import { Model } from "../provider/model.js";
import { modelInput, networkInput } from "../provider/settings.js";
import { usageSchema } from "../provider/usage.js";
import { judgeChanges, withTrial } from "../run/trial.js";
import { type Session, withSession } from "../workspace/session.js";
import { type RunInput, type RunResult, run } from "./run.js";

export const reviewInput = projectInput.extend({
  ...modelInput,
  ...networkInput,
  file: z.string().min(1).describe("The Python file to review."),
  limit: z.int().min(1).default(10).describe("Gaps to list, and bugs to ask for."),
  concern: z
    .string()
    .trim()
    .min(1)
    .max(2000)
    .optional()
    .describe("The model proposes realistic bugs about this, and the tests are run on each."),
  skipFailing: z.boolean().optional(),
});
export type ReviewInput = z.input<typeof reviewInput>;
type Input = z.output<typeof reviewInput>;

export const reviewResult = fileGapsSchema.extend({
  file: z.string(),
  notMutated: z.array(notMutatedSchema),
  bugs: bugsSchema.optional().describe("The model's bugs for the concern."),
  analysis: adviceSchema.optional().describe("The model's tests for gaps with no witness."),
  usage: usageSchema.optional().describe("Absent when no model is set."),
  modelFailure: z.string().optional().describe("Why the model's part is incomplete."),
});
export type ReviewResult = z.infer<typeof reviewResult>;

function requireSource({ root, layout }: ProjectFiles, path: string): void {
  if (layout.sources.includes(path)) return;
  throw new MutsieveError(
    `${path} is not one of the source files of ${root}.`,
    "Give a Python file that is not a test. `mutsieve doctor` lists the sources, and source_paths under [tool.mutsieve] sets them.",
  );
}

/** `undefined` when the project has no tests. */
function runIfTested(
  where: Pick<RunInput, keyof ProjectInput | "skipFailing" | "operators">,
  path: string,
  context: Context,
): Promise<RunResult | undefined> {
  return run({ ...where, targets: [path], gate: false }, context).catch((error) => {
    if (error instanceof NoTestsError) return undefined;
    throw error;
  });
}

/** The model's bugs are judged as `try` judges a user's own. */
async function tryBugs(session: Session, client: BatchClient, reviewed: Reviewed, input: Input) {
  if (input.concern === undefined) return { bugs: undefined, undetected: [] };
  session.context.onProgress?.({ stage: "Asking the model for bugs" });
  const proposed = await proposeBugs(client, reviewed.source, input.concern, input.limit);
  const { undetected, ...bugs } = await judgeBugs(session, reviewed, proposed, async (all) =>
    reviewed.fileGaps.hasTests
      ? withTrial(session, { skipFailing: input.skipFailing }, (trial) => judgeChanges(trial, all))
      : all.map(() => ({ status: "noCoverage", runner: "fresh" })),
  );
  return { bugs: { concern: input.concern, ...bugs }, undetected };
}

async function askModel(session: Session, client: BatchClient, reviewed: Reviewed, input: Input) {
  const { bugs, undetected } = await tryBugs(session, client, reviewed, input);
  const targets = await reviewed.unexplained(undetected);
  if (targets.length === 0) return { bugs };
  const { path } = reviewed.source;
  return { bugs, analysis: await adviseTests(session, client, path, targets, !input.allowNetwork) };
}

/** Mutation-tests one file, and says what its tests miss. A model, if one is set, adds tests. */
export const review = operation(reviewInput, async (input, context): Promise<ReviewResult> => {
  const { root, path } = locateFile(input);
  const model =
    input.concern === undefined
      ? Model.optional(input, context)
      : Model.required(input, context, "Proposing bugs for a concern");
  const client = model && new BatchClient(model);
  return withOwnFolder({ root, path }, async (project) => {
    const files = readProjectFiles(project);
    requireSource(files, path);
    const where = { project, python: input.python, venv: input.venv };
    const options = { skipFailing: input.skipFailing, operators: reviewOperators(files) };
    const judged = await runIfTested({ ...where, ...options }, path, context);
    const find = judged ? gapsOfTestedFile : gapsOfUntestedFile;
    const found = await withSession(where, context, async (session) => {
      const reviewed = await find(session, path, input.limit);
      return {
        ...reviewed.fileGaps,
        ...(client && (await askModel(session, client, reviewed, input))),
      };
    });
    return {
      file: path,
      ...found,
      notMutated: (judged?.notMutated ?? []).filter(({ file }) => file === path),
      usage: model?.usage,
      modelFailure: client?.failure?.message,
    };
  });
});
