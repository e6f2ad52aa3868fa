// What the type checker said of survivors. The tests' verdicts are stored apart, so that each is
// reused by its own rules.
import { z } from "zod";
import { isSurvivor, type JudgedMutant } from "../model/mutant.js";
import { Document } from "../store/documents.js";
import type { Store } from "../store/store.js";

const typeChecksSchema = z.object({
  /** A digest of all that the checker's answers depend on, as of the last run. */
  state: z.string(),
  /** By fingerprint: the state in which the mutant was checked, and the first error that it causes. */
  mutants: z.record(z.string(), z.object({ state: z.string(), error: z.string().optional() })),
});
export type TypeChecks = z.infer<typeof typeChecksSchema>;

export function typeChecksIn({ database }: Store): Document<TypeChecks> {
  return new Document(database, "typeChecks", typeChecksSchema);
}

/** A survivor that the type checker rejects counts as killed. */
export function withTypeErrors(mutants: JudgedMutant[], store: Store): JudgedMutant[] {
  const checks = typeChecksIn(store).read();
  // mutmut's own verdicts, which may have been read since, hold its own type checks.
  if (!checks || store.run.read()?.runner === "mutmut") return mutants;
  return mutants.map((mutant) => {
    const { state, error } = checks.mutants[mutant.fingerprint] ?? {};
    if (error === undefined || !mutant.verdict || !isSurvivor(mutant.status)) return mutant;
    const verdict = {
      status: "killed" as const,
      runner: mutant.verdict.runner,
      note: `The type checker caught it: ${error}`,
      stale: mutant.verdict.stale || state !== checks.state,
    };
    return { ...mutant, status: "killed", verdict };
  });
}
