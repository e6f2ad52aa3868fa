import { z } from "zod";
import type { SourceFile } from "../model/outline.js";
import { formatScore } from "../model/score.js";
import { shortened } from "../model/wording.js";
import type { Model } from "../provider/model.js";
import { fenced, prompt } from "../provider/prompt.js";
import { excerpt } from "./excerpt.js";

const MOST = { recommendations: 8, summary: 1500, advice: 500 };

export const analysisSchema = z.object({
  summary: z.string(),
  recommendations: z.array(z.object({ function: z.string(), test: z.string() })),
});
export type ReviewAnalysis = z.infer<typeof analysisSchema>;

/** The model's opinion of a file's undetected mutants. `score` is null when it has no tests. */
export async function analyseGaps(
  model: Model,
  source: SourceFile,
  score: number | null,
  mutants: readonly { function: string; line: number; diff: string }[],
): Promise<ReviewAnalysis> {
  const request = prompt("review", {
    file: source.path,
    situation:
      score === null
        ? "It has no tests, so every change below would go unnoticed."
        : `Its mutation score is ${formatScore(score)}. No test detects the changes below.`,
    source: excerpt(
      source,
      mutants.map(({ line }) => line),
    ),
    mutants: mutants
      .map((each) => `In ${each.function}, line ${each.line}:\n${fenced(each.diff, "diff")}`)
      .join("\n\n"),
  });
  const { summary, recommendations } = await model.ask(request, analysisSchema);
  return {
    summary: shortened(summary, MOST.summary),
    recommendations: recommendations.slice(0, MOST.recommendations).map((each) => ({
      function: shortened(each.function, 100),
      test: shortened(each.test, MOST.advice),
    })),
  };
}
