import type { z } from "zod";
import { plural } from "../model/wording.js";
import { operation, projectInput } from "./shared/operation.js";
import { type Results, withResults } from "./shared/results.js";
import { summarise, summarySchema } from "./shared/summary.js";

export const resultsInput = projectInput;
export type ResultsInput = z.input<typeof resultsInput>;

export const resultsResult = summarySchema;
export type ResultsResult = z.infer<typeof resultsResult>;

function storedScope({ store, mutants }: Results): string {
  const files = [...store.sources.versions().values()];
  const unmutated = files.filter(({ generator }) => generator === null).length;
  if (unmutated === 0 && mutants.every(({ verdict }) => verdict)) return "the whole project";
  return `the mutants judged so far, in ${files.length - unmutated} of ${plural(files.length, "source file")}`;
}

/** The score and counts of all stored verdicts, by file. */
export const results = operation(resultsInput, (input, context) =>
  withResults(
    input,
    context,
    (stored): ResultsResult => summarise(stored, stored.mutants, storedScope(stored)),
  ),
);
