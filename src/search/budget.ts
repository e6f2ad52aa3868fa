import { z } from "zod";
import type { Context } from "../model/context.js";
import { MutsieveError, throwIfAborted } from "../model/errors.js";
import type { JudgedMutant } from "../model/mutant.js";
import type { ProjectInput } from "../model/operation.js";
import { isUnfinished } from "../model/witness.js";
import { plural } from "../model/wording.js";
import { type Results, readResults } from "../results/results.js";
import { withLock } from "../store/lock.js";
import { withSession } from "../workspace/session.js";

export const searchSecondsInput = z
  .number()
  .min(0)
  .max(600)
  .default(0)
  .describe("Time for finding missing witnesses, which calls the project's code. 0 runs nothing.");

export const searchProblemSchema = z
  .string()
  .optional()
  .describe("Why the search for witnesses could not be made or finished.");

async function becomesFree(root: string, seconds: number, { signal }: Context): Promise<boolean> {
  const timeout = AbortSignal.any([
    AbortSignal.timeout(seconds * 1000),
    ...(signal ? [signal] : []),
  ]);
  try {
    return await withLock(root, { signal: timeout }, async () => true);
  } catch (error) {
    throwIfAborted(signal);
    if (timeout.aborted) return false;
    throw error;
  }
}

/**
 * Searches until all that `wanted` names has a result in `results.witnesses()`, or time is up.
 * `wanted` is asked again after each round, as a witness can change which survivors rank first.
 * A problem is returned and not thrown, since the caller can still answer without witnesses.
 */
export async function searchWithinBudget(
  input: ProjectInput & { searchSeconds: number },
  context: Context,
  results: Results,
  wanted: () => JudgedMutant[],
): Promise<string | undefined> {
  const { project } = results;
  if (input.searchSeconds === 0 || project.settings.witness_search === false) return undefined;
  const deadline = performance.now() + input.searchSeconds * 1000;
  const secondsLeft = () => (deadline - performance.now()) / 1000;
  const asked = new Set<JudgedMutant>();
  const isOpen = ({ fingerprint }: JudgedMutant) =>
    !results.witnesses().has(fingerprint) || isUnfinished(results.witnesses().get(fingerprint));
  const open = () => wanted().filter((mutant) => !asked.has(mutant) && isOpen(mutant));
  if (open().length === 0) return undefined;
  const progress = () =>
    JSON.stringify(wanted().map(({ fingerprint }) => results.witnesses().get(fingerprint)));
  const before = progress();
  if (!(await becomesFree(project.root, Math.ceil(input.searchSeconds), context)))
    return "Another mutsieve is working on this project.";
  const { searchWitnesses } = await import("./witnesses.js");
  try {
    await withSession(input, context, async (session) => {
      const current = readResults(session);
      const byFingerprint = new Map(current.mutants.map((mutant) => [mutant.fingerprint, mutant]));
      for (let round = open(); round.length > 0 && secondsLeft() > 0; round = open()) {
        for (const mutant of round) asked.add(mutant);
        const mutants = round.flatMap(({ fingerprint }) => byFingerprint.get(fingerprint) ?? []);
        const found = await searchWitnesses(session, current, mutants, { seconds: secondsLeft() });
        for (const [fingerprint, witness] of found) results.witnesses().set(fingerprint, witness);
      }
    });
    const left = wanted().filter(isOpen).length;
    if (left === 0) return undefined;
    // A survivor's search that is stopped midway starts afresh, so the same time would never do.
    const next = progress() === before ? "with more time for the search" : "to go on from there";
    return `Time ran out before the search for ${plural(left, "survivor")} was finished. Ask again ${next}.`;
  } catch (error) {
    throwIfAborted(context.signal);
    if (error instanceof MutsieveError) return error.message;
    throw error;
  }
}
