import { z } from "zod";
import type { Draft } from "../author/drafts.js";
import type { TestLoop } from "../author/test-loop.js";
import {
  testWritingInput,
  type WrittenTests,
  writeTests,
  writtenTestsSchema,
} from "../author/test-writing.js";
import type { Context } from "../model/context.js";
import { MutsieveError, throwIfAborted } from "../model/errors.js";
import { operation, type ProjectInput } from "../model/operation.js";
import { countsSchema, scoreSchema } from "../model/score.js";
import { withOwnFolder } from "../project/target-file.js";
import { run } from "./run.js";

export const unitTestsInput = testWritingInput.extend({
  mutation: z.boolean().default(true).describe("Mutation-test the file afterwards."),
});
export type UnitTestsInput = z.input<typeof unitTestsInput>;

export const unitTestsResult = writtenTestsSchema.extend({
  mutation: z
    .object({ score: scoreSchema, counts: countsSchema })
    .optional()
    .describe("Of the file, by the whole suite with the new tests."),
});
export type UnitTestsResult = z.infer<typeof unitTestsResult>;

async function testEachFunction(loop: TestLoop): Promise<Draft[]> {
  const { subject } = loop;
  const wanted = subject.functions.map((owner) => ({ owner, mostTests: 6 }));
  const passed = await loop.requestTests("unit-tests", wanted);
  // Repaired tests come last, and belong with the others for their function.
  const place = ({ target }: Draft) =>
    subject.functions.findIndex(({ qualifiedName }) => qualifiedName === target);
  return passed.map(({ candidate }) => candidate).sort((a, b) => place(a) - place(b));
}

/** The tests are already written, so a run that cannot be made only gives a notice. */
async function mutationScore(
  { python, venv }: ProjectInput,
  { project: root, file, failingTests }: WrittenTests,
  context: Context,
): Promise<UnitTestsResult["mutation"]> {
  try {
    const skipFailing = failingTests.length > 0 || undefined;
    const { score, counts } = await withOwnFolder({ root, path: file }, (project) =>
      run({ project, python, venv, skipFailing, targets: [file], gate: false }, context),
    );
    return { score, counts };
  } catch (error) {
    throwIfAborted(context.signal);
    if (!(error instanceof MutsieveError)) throw error;
    context.onNotice?.(`The tests are written, but have no mutation score. ${error.message}`);
    return undefined;
  }
}

/** Has a model write tests for each function of a file, and keeps those that pass. */
export const unitTests = operation(
  unitTestsInput,
  async (input, context): Promise<UnitTestsResult> => {
    const written = await writeTests(input, context, undefined, testEachFunction);
    const isScored = input.mutation && written.testFile !== null;
    return {
      ...written,
      mutation: isScored ? await mutationScore(input, written, context) : undefined,
    };
  },
);
