import { z } from "zod";
import { operation, pageInput, projectInput } from "./shared/operation.js";
import { withResults } from "./shared/results.js";
import { ensureRanks, listSurvivors, survivorSchema } from "./shared/survivor-list.js";

const PAGE_SIZE = 10;

export const survivorsInput = projectInput.extend({
  ...pageInput,
  all: z.boolean().default(false).describe("List every survivor."),
});
export type SurvivorsInput = z.input<typeof survivorsInput>;

export const survivorsResult = z.object({
  survivors: z
    .array(survivorSchema)
    .describe("Most material first. Uncovered mutants are included."),
  total: z.number(),
  offset: z.number(),
  changedFiles: z.array(z.string()).describe("Files that have changed since the last run."),
});
export type SurvivorsResult = z.infer<typeof survivorsResult>;

/** The mutants that the tests do not detect. */
export const survivors = operation(survivorsInput, (input, context) =>
  withResults(input, context, async (results): Promise<SurvivorsResult> => {
    await ensureRanks(results, context);
    const { offset, all, limit = all ? Number.POSITIVE_INFINITY : PAGE_SIZE } = input;
    return {
      ...listSurvivors(results, results.mutants, { offset, limit }),
      offset,
      changedFiles: results.changedFiles,
    };
  }),
);
