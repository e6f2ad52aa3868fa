import { z } from "zod";
import type { JudgedMutant } from "../model/mutant.js";
import { confidenceInterval } from "../model/sample.js";
import { countStatuses, formatScore } from "../model/score.js";
import { plural } from "../model/wording.js";
import { selectorFor } from "../project/scope.js";
import type { Results } from "./results.js";

export const partialSchema = z.object({
  reason: z.enum(["time", "sample"]),
  covered: z.number().describe("Mutants in the result that have an up-to-date verdict."),
  total: z.number().describe("Mutants that a whole run would cover."),
  interval: z
    .object({ low: z.number(), high: z.number() })
    .optional()
    .describe("From a finished sample: where the whole score lies, with 95% confidence."),
  message: z.string(),
});
export type PartialRun = z.infer<typeof partialSchema>;

const isJudged = ({ verdict }: JudgedMutant) => verdict !== undefined && !verdict.stale;

function sampled(drawn: JudgedMutant[], covered: number, total: number): PartialRun {
  const { killed, timeout, survived, noCoverage } = countStatuses(drawn);
  const scored = killed + timeout + survived + noCoverage;
  const interval =
    scored > 0 ? confidenceInterval(killed + timeout, scored, drawn.length / total) : undefined;
  const estimate = interval
    ? ` With 95% confidence, the whole score is between ${formatScore(interval.low)} and ${formatScore(Math.ceil(interval.high * 10) / 10)}.`
    : "";
  const message = `Partial: the last run judged a random sample of ${drawn.length} of ${plural(total, "mutant")}.${estimate}`;
  return { reason: "sample", covered, total, interval, message };
}

/** What `--max-time` or `--sample` has left out of `shown`, the mutants of some result. */
export function partialRun(
  { project, run, mutants }: Results,
  shown: readonly JudgedMutant[] = mutants.filter(({ inScope }) => inScope),
): PartialRun | undefined {
  const { sample, ...scope } = run.scope;
  if (!sample && run.maxSeconds === undefined) return undefined;
  const planned = mutants.filter(({ inScope }) => inScope);
  // A `--since` run with nothing to judge has an empty scope, whatever is stored.
  const whole =
    sample && planned.length > 0 ? selectorFor(project, scope).mutants(mutants) : planned;
  const judged = new Set(shown.filter(isJudged).map(({ fingerprint }) => fingerprint));
  const covered = whole.filter(({ fingerprint }) => judged.has(fingerprint)).length;
  const total = whole.length;
  if (covered === total) return undefined;
  if (planned.every(isJudged)) return sampled(planned, covered, total);
  const message = `Partial: ${covered} of ${plural(total, "mutant")} ${covered === 1 ? "has" : "have"} an up-to-date verdict. They are no random draw, so their score is no estimate of the whole.`;
  return { reason: run.maxSeconds === undefined ? "sample" : "time", covered, total, message };
}
