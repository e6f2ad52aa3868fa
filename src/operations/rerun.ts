import { z } from "zod";
import { unique } from "../model/collections.js";
import { isSurvivor, statusSchema } from "../model/mutant.js";
import { findMutant } from "../model/mutant-names.js";
import { operation, projectInput } from "../model/operation.js";
import { scoreSchema } from "../model/score.js";
import { importLeftovers } from "../mutants/mutmut/import.js";
import { readResults } from "../results/results.js";
import { tally } from "../results/summary.js";
import { describeMutant, mutantSchema } from "../results/survivor-list.js";
import { rejudge } from "../run/rerun.js";
import { withSession } from "../workspace/session.js";

export const rerunInput = projectInput.extend({
  ids: z.array(z.string()).default([]).describe("Mutants to judge again. Default: all survivors."),
  jobs: z.int().min(1).max(1024).optional(),
});
export type RerunInput = z.input<typeof rerunInput>;

export const rerunResult = z.object({
  mutants: z
    .array(mutantSchema.extend({ previousStatus: statusSchema }))
    .describe("Those whose verdict changed come first."),
  gone: z
    .array(z.string())
    .describe("Mutants whose code has been edited, so that they no longer exist."),
  scoreBefore: scoreSchema,
  score: scoreSchema,
});
export type RerunResult = z.infer<typeof rerunResult>;

export const rerun = operation(rerunInput, (input, context) =>
  withSession(input, context, async (session): Promise<RerunResult> => {
    await importLeftovers(session);
    const before = readResults(session).mutants;
    const chosen =
      input.ids.length > 0
        ? unique(input.ids.map((id) => findMutant(before, id)))
        : before.filter(({ status }) => isSurvivor(status));
    await rejudge(session, chosen, input.jobs);
    const results = readResults(session);
    const now = new Map(results.mutants.map((mutant) => [mutant.fingerprint, mutant]));
    const mutants = chosen.flatMap(({ fingerprint, status }) => {
      const mutant = now.get(fingerprint);
      return mutant ? [{ ...describeMutant(results, mutant), previousStatus: status }] : [];
    });
    return {
      mutants: mutants.sort(
        (a, b) => Number(a.status === a.previousStatus) - Number(b.status === b.previousStatus),
      ),
      gone: chosen.filter(({ fingerprint }) => !now.has(fingerprint)).map(({ id }) => id),
      scoreBefore: tally(before).score,
      score: tally(results.mutants).score,
    };
  }),
);
