// How mutants were killed. Only a failed assertion shows that a test checks a result.
import { z } from "zod";
import { type Ending, endingSchema } from "./evidence.js";
import { isDetected, type JudgedMutant } from "./mutant.js";
import { formatScore } from "./score.js";

export const ENDING_WORDS: Record<Ending, string> = {
  assertion: "a failed assertion",
  exception: "an exception",
  collection: "an error at import or collection",
  timeout: "the time limit",
  crash: "a crash",
  session: "a check as the suite ended",
};

const SHORT_WORDS: Record<Ending, string> = {
  assertion: "assertion",
  exception: "exception",
  collection: "import error",
  timeout: "timeout",
  crash: "crash",
  session: "a check as the suite ended",
};

export const endingsSchema = z.object({
  endings: z
    .partialRecord(endingSchema, z.number())
    .describe("The detected mutants, by what failed. mutmut's own verdicts do not say."),
  assertionShare: z.number().nullable().describe("Percent of those that failed an assertion."),
});
export type Endings = z.infer<typeof endingsSchema>;

export function countEndings(mutants: Iterable<Pick<JudgedMutant, "status" | "verdict">>): Endings {
  const endings: Endings["endings"] = {};
  let known = 0;
  for (const { status, verdict } of mutants) {
    if (!isDetected(status) || !verdict?.ending) continue;
    endings[verdict.ending] = (endings[verdict.ending] ?? 0) + 1;
    known++;
  }
  return { endings, assertionShare: known ? (100 * (endings.assertion ?? 0)) / known : null };
}

/** "Kills: 6 by assertion (75.0%), 2 by exception.", or "" if none has a known cause. */
export function endingsText({ endings, assertionShare }: Endings): string {
  if (assertionShare === null) return "";
  const others = endingSchema.options
    .filter((ending) => ending !== "assertion" && endings[ending])
    .map((ending) => `${endings[ending]} by ${SHORT_WORDS[ending]}`);
  const asserted = `${endings.assertion ?? 0} by assertion (${formatScore(assertionShare)})`;
  return `Kills: ${[asserted, ...others].join(", ")}.`;
}

/** The sentence for one detected mutant, if its cause is known. */
export function endingText({ status, verdict }: JudgedMutant): string | undefined {
  return isDetected(status) && verdict?.ending
    ? `Ended by ${ENDING_WORDS[verdict.ending]}.`
    : undefined;
}
