import { z } from "zod";
import { digest } from "./digest.js";
import type { Ending, Method } from "./evidence.js";
import { CUSTOM, operatorOf } from "./operators.js";
import { changedLines, type Patch } from "./patch.js";
import type { SourceText } from "./source-text.js";

export interface Mutant extends Patch {
  /** The mutant's function, operator and number, in mutmut's form. The number moves when the function is edited. */
  id: string;
  /** Stays the same until the changed lines themselves are edited. Unique in a project. */
  fingerprint: string;
  file: string;
  /** `name` or `Class.name`; empty for code outside the functions that mutmut mutates. */
  function: string;
  line: number;
  endLine: number;
}

export const runnerSchema = z.enum(["fast", "fresh", "mutmut"]);
export type Runner = z.infer<typeof runnerSchema>;

export const verdictStatusSchema = z.enum([
  "killed",
  "timeout",
  "survived",
  "noCoverage",
  "skipped",
]);
export const statusSchema = z.enum([...verdictStatusSchema.options, "accepted", "pending"]);
export type Status = z.infer<typeof statusSchema>;

export interface Verdict {
  status: z.infer<typeof verdictStatusSchema>;
  /** `mutmut` marks a verdict that plain pytest has not confirmed. */
  runner: Runner;
  /** The test that failed or hung. */
  killedBy?: string;
  /** What a reader should know, such as that the write guard refused something. */
  note?: string;
  /** How the verdict was reached. mutmut's own verdicts have none of this evidence. */
  method?: Method;
  ending?: Ending;
  /** The verdict was kept after a change to the project. */
  reused?: boolean;
  /** Code or tests that it rests on have changed since. */
  stale?: boolean;
}

export interface JudgedMutant extends Mutant {
  status: Status;
  verdict?: Verdict;
  /** Whether the last run set out to judge it. */
  inScope: boolean;
  /** Why the user accepted this survivor. */
  acceptedBecause?: string;
}

export function isDetected(status: Status): boolean {
  return status === "killed" || status === "timeout";
}

export function isSurvivor(status: Status): boolean {
  return status === "survived" || status === "noCoverage";
}

/** Gives the patches of one file, in their order, their lines and fingerprints. */
export function identify(
  file: string,
  source: SourceText,
  patches: (Patch & Pick<Mutant, "id" | "function">)[],
): Mutant[] {
  const seen = new Map<string, number>();
  const unindented = (lines: string) => lines.replace(/^\s+|\s+$/gm, "");
  return patches.map((patch) => {
    const { before, after } = changedLines(source, patch);
    // A user's mutant may repeat one of an operator that the run has not chosen.
    const origin = operatorOf(patch) === CUSTOM ? [CUSTOM] : [];
    const change = digest(file, patch.function, unindented(before), unindented(after), ...origin);
    const occurrence = seen.get(change) ?? 0;
    seen.set(change, occurrence + 1);
    return {
      ...patch,
      file,
      fingerprint: occurrence ? digest(change, occurrence) : change,
      line: source.position(patch.start).line,
      endLine: source.position(Math.max(patch.start, patch.end - 1)).line,
    };
  });
}
