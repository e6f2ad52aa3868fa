import { z } from "zod";
import { operation, projectInput } from "../model/operation.js";
import { historyEntrySchema } from "../model/run.js";
import { scoreOf, scoreSchema } from "../model/score.js";
import { withResults } from "../results/results.js";
import { storedScope, summarise, summarySchema } from "../results/summary.js";

export const resultsInput = projectInput.extend({
  history: z.boolean().default(false).describe("Add the scores of past runs."),
});
export type ResultsInput = z.input<typeof resultsInput>;

export const resultsResult = summarySchema.extend({
  history: z
    .array(historyEntrySchema.extend({ score: scoreSchema }))
    .optional()
    .describe("Finished runs, oldest first."),
});
export type ResultsResult = z.infer<typeof resultsResult>;

/** The score and counts of all stored verdicts, by file. */
export const results = operation(resultsInput, (input, context) =>
  withResults(
    input,
    context,
    (stored): ResultsResult => ({
      ...summarise(stored, stored.mutants, storedScope(stored)),
      history: input.history
        ? stored.store.history().map((entry) => ({ ...entry, score: scoreOf(entry.counts) }))
        : undefined,
    }),
  ),
);
