import { z } from "zod";
import { resolveSince } from "../gate/since.js";
import { operation, projectInput } from "../model/operation.js";
import { witnessSchema } from "../model/witness.js";
import { importLeftovers } from "../mutants/mutmut/import.js";
import { readResults } from "../results/results.js";
import { choiceInput, choiceResult, chooseSurvivors } from "../results/survivor-choice.js";
import { describeMutant, gapFields, mutantSchema, placesInGaps } from "../results/survivor-list.js";
import { searchWitnesses } from "../search/witnesses.js";
import { withSession } from "../workspace/session.js";

export const explainInput = projectInput.extend(choiceInput);
export type ExplainInput = z.input<typeof explainInput>;

export const explainResult = z.object({
  mutants: z
    .array(mutantSchema.extend({ witness: witnessSchema, ...gapFields }))
    .describe("Those with a witness come first."),
  ...choiceResult,
});
export type ExplainResult = z.infer<typeof explainResult>;

const ORDER = ["found", "wording", "none", "skipped"];

/** Searches for calls on which survivors differ from the original. */
export const explain = operation(explainInput, (input, context) =>
  withSession(input, context, async (session): Promise<ExplainResult> => {
    await importLeftovers(session);
    const results = readResults(session);
    const since = input.since ? await resolveSince(session, input.since, undefined) : undefined;
    const { chosen, ...choice } = await chooseSurvivors(results, input, since, context);
    const witnesses = await searchWitnesses(session, results, chosen, { jobs: input.jobs });
    // Survivors that were asked for by name are each explained in full.
    const places = placesInGaps(readResults(session), input.ids.length > 0 ? [] : chosen);
    const mutants = chosen.flatMap((mutant) => {
      const witness = witnesses.get(mutant.fingerprint);
      return witness
        ? [{ ...describeMutant(results, mutant), witness, ...places.get(mutant) }]
        : [];
    });
    mutants.sort((a, b) => ORDER.indexOf(a.witness.outcome) - ORDER.indexOf(b.witness.outcome));
    return { mutants, ...choice };
  }),
);
