import { z } from "zod";
import {
  isSurvivor,
  type JudgedMutant,
  type Verdict,
  verdictStatusSchema,
} from "../model/mutant.js";
import {
  changeDiff,
  type FileChange,
  onlyPatch,
  resolveChanges,
} from "../mutants/custom/changes.js";
import { editsOf, type NamedReplacement, namedReplacementSchema } from "../mutants/custom/edits.js";
import { customMutants } from "../mutants/custom/saved.js";
import type { Session } from "../workspace/session.js";
import type { Reviewed } from "./review-gaps.js";

export const bugsSchema = z.object({
  concern: z.string(),
  judged: z.array(
    z.object({
      id: z.string().describe("Names it in this result alone."),
      line: z.number(),
      diff: z.string(),
      status: verdictStatusSchema,
      killedBy: z.string().optional(),
      whatToTest: z.string().optional(),
      mutant: namedReplacementSchema.describe("As `try` takes it. The name is the model's."),
    }),
  ),
  refused: z.array(z.string()).describe("Why each other proposal is no mutant."),
});
export type Bugs = z.infer<typeof bugsSchema>;

/** Judges the bugs that fit the file and compile. `judge` gives a verdict for each mutant's changes. */
export async function judgeBugs(
  session: Session,
  reviewed: Reviewed,
  proposed: NamedReplacement[],
  judge: (all: FileChange[][]) => Promise<(Verdict | undefined)[]>,
): Promise<Omit<Bugs, "concern"> & { undetected: JudgedMutant[] }> {
  const { base } = await session.workspace();
  const edits = proposed.map((bug) => () => editsOf(bug));
  const resolved = await resolveChanges(session.project, base, edits, session.context);
  const changes = resolved.map(onlyPatch);
  const valid = changes.flatMap((change) => change ?? []);
  const tried = proposed.filter((_, index) => changes[index]);
  const verdicts = valid.length > 0 ? await judge(valid.map((change) => [change])) : [];
  const undetected: JudgedMutant[] = [];
  const judged = [...customMutants(valid)].map(([change, made], index) => {
    const { status = "skipped", killedBy } = verdicts[index] ?? {};
    const mutant = { ...made, status, inScope: true };
    if (isSurvivor(status)) undetected.push(mutant);
    return {
      id: mutant.id,
      line: mutant.line,
      diff: changeDiff(change),
      status,
      killedBy,
      whatToTest: isSurvivor(status) ? reviewed.whatToTest(mutant) : undefined,
      mutant: tried[index] as NamedReplacement,
    };
  });
  const refused = resolved.flatMap((each) => (Array.isArray(each) ? [] : each.problem));
  return { judged, refused, undetected };
}
