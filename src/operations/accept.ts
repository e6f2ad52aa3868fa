import { z } from "zod";
import { type Acceptance, acceptanceSchema } from "../model/acceptance.js";
import { unique } from "../model/collections.js";
import { MutsieveError } from "../model/errors.js";
import { isDetected, isSurvivor, type JudgedMutant } from "../model/mutant.js";
import { findMutant, typableId } from "../model/mutant-names.js";
import { operation, projectInput } from "../model/operation.js";
import { scoreSchema } from "../model/score.js";
import { shortened } from "../model/wording.js";
import { ACCEPTED_FILE, changeAcceptances } from "../project/accepted-file.js";
import { expiredAcceptances } from "../results/acceptances.js";
import { type Results, readResults, withResults } from "../results/results.js";
import { tally } from "../results/summary.js";
import { withLock } from "../store/lock.js";

const LONGEST = { reason: 2000, change: 600 };

export const acceptInput = projectInput.extend({
  ids: z.array(z.string()).default([]).describe("Survivors, by id or any unambiguous part of it."),
  reason: z.string().trim().max(LONGEST.reason).optional().describe("Why no test is worth it."),
  remove: z.boolean().default(false).describe("Withdraw the acceptance of `ids`."),
  prune: z.boolean().default(false).describe("Remove the entries that have expired."),
});
export type AcceptInput = z.input<typeof acceptInput>;

export const acceptResult = z.object({
  file: z.string().describe("The file that holds the entries. Commit it."),
  accepted: z.array(acceptanceSchema),
  removed: z.array(acceptanceSchema),
  lapsedCount: z.number().describe("Entries left in the file whose code has changed."),
  scoreBefore: scoreSchema,
  score: scoreSchema,
});
export type AcceptResult = z.infer<typeof acceptResult>;

function checkRequest({ ids, reason, remove, prune }: z.output<typeof acceptInput>): void {
  if (ids.length === 0 && (remove || reason || !prune)) {
    throw new MutsieveError("No survivor was named.", "Give an id from `mutsieve survivors`.");
  }
  if (ids.length > 0 && !remove && !reason) {
    throw new MutsieveError(
      "Accepting a survivor needs a reason.",
      "Say with --reason why no test is worth writing for it.",
    );
  }
}

function newEntry({ sources }: Results, mutant: JudgedMutant, reason: string): Acceptance {
  const { fingerprint, file, status } = mutant;
  const id = typableId(mutant.id);
  if (isSurvivor(status) || status === "accepted")
    return {
      id,
      file,
      change: shortened(sources.diff(mutant), LONGEST.change),
      reason,
      fingerprint,
    };
  throw isDetected(status)
    ? new MutsieveError(`The tests already detect ${id}.`, "Only a survivor can be accepted.")
    : new MutsieveError(`${id} has not been judged.`, "Only a survivor can be accepted.");
}

function existingEntry({ acceptances }: Results, mutant: JudgedMutant): Acceptance {
  const entry = acceptances.find(({ fingerprint }) => fingerprint === mutant.fingerprint);
  if (entry) return entry;
  throw new MutsieveError(
    `${typableId(mutant.id)} is not in ${ACCEPTED_FILE}.`,
    "List the accepted survivors with `mutsieve survivors --accepted`.",
  );
}

/** Records survivors as not worth killing, which takes them out of the score; or withdraws that. */
export const accept = operation(acceptInput, (input, context) => {
  checkRequest(input);
  return withResults(input, context, (unlocked) =>
    withLock(unlocked.project.root, context, async (): Promise<AcceptResult> => {
      const before = readResults(unlocked);
      const chosen = unique(input.ids.map((id) => findMutant(before.mutants, id)));
      const { reason = "", remove, prune } = input;
      const accepted = remove ? [] : chosen.map((mutant) => newEntry(before, mutant, reason));
      const removed = [
        ...(remove ? chosen.map((mutant) => existingEntry(before, mutant)) : []),
        ...(prune ? expiredAcceptances(before) : []),
      ];
      if (accepted.length + removed.length > 0) {
        const fingerprints = removed.map(({ fingerprint }) => fingerprint);
        changeAcceptances(before.project.root, accepted, fingerprints);
      }
      const after = readResults(unlocked);
      return {
        file: ACCEPTED_FILE,
        accepted,
        removed,
        lapsedCount: expiredAcceptances(after).length,
        scoreBefore: tally(before.mutants).score,
        score: tally(after.mutants).score,
      };
    }),
  );
});
