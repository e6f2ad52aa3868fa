import { z } from "zod";
import { raiseCoverage } from "../author/coverage-rounds.js";
import { testWritingInput, writeTests, writtenTestsSchema } from "../author/test-writing.js";
import { operation } from "../model/operation.js";

export const coverageTestsInput = testWritingInput.extend({
  rounds: z.int().min(1).max(20).default(4).describe("The most times to ask for what is missed."),
});
export type CoverageTestsInput = z.input<typeof coverageTestsInput>;

export const coverageTestsResult = writtenTestsSchema.extend({
  rounds: z.number().describe("0 when the functions were already covered."),
});
export type CoverageTestsResult = z.infer<typeof coverageTestsResult>;

/** Has a model write tests for the lines and branches of a file that the existing tests miss. */
export const coverageTests = operation(
  coverageTestsInput,
  async (input, context): Promise<CoverageTestsResult> => {
    let rounds = 0;
    const written = await writeTests(input, context, "coverage", async (loop) => {
      const raised = await raiseCoverage(loop, input.rounds);
      rounds = raised.rounds;
      return raised.kept;
    });
    return { ...written, rounds };
  },
);
