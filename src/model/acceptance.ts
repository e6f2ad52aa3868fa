import { z } from "zod";
import { isSurvivor, type JudgedMutant } from "./mutant.js";

/** A survivor that the user has decided not to kill. Only `fingerprint` is matched. */
export const acceptanceSchema = z.object({
  fingerprint: z.string(),
  reason: z.string(),
  id: z.string().optional().describe("The mutant's id when it was accepted."),
  file: z.string().optional(),
  change: z.string().optional(),
});
export type Acceptance = z.infer<typeof acceptanceSchema>;

/** A verdict other than survival stands: an acceptance hides no kill. */
export function withAcceptances(
  mutants: JudgedMutant[],
  acceptances: readonly Acceptance[],
): JudgedMutant[] {
  if (acceptances.length === 0) return mutants;
  const reasons = new Map(acceptances.map(({ fingerprint, reason }) => [fingerprint, reason]));
  return mutants.map((mutant) => {
    const acceptedBecause = reasons.get(mutant.fingerprint);
    return acceptedBecause !== undefined && isSurvivor(mutant.status)
      ? { ...mutant, status: "accepted", acceptedBecause }
      : mutant;
  });
}
