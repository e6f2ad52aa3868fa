import { z } from "zod";
import { type Cause, causeSchema, type Witness, witnessSchema } from "../model/witness.js";
import { plural } from "../model/wording.js";

/** What `search/witness/` says of a mutant. */
export const replySchema = z.union([
  witnessSchema.and(
    z.object({
      /** The places that a witness runs, as `path:line`. */
      ran: z.array(z.string()).optional(),
    }),
  ),
  z.object({
    outcome: z.literal("none"),
    calls: z.number(),
    cause: causeSchema,
    isUnfinished: z.boolean(),
  }),
]);
export type Reply = z.infer<typeof replySchema>;

export type Outcome = Witness & { ran?: string[] };

const EFFORT_STEP = 3;

export const skipped = (reason: string): Witness => ({
  outcome: "skipped",
  description: `Not searched: ${reason}.`,
});

const EXPLANATIONS: Record<Cause, (calls: string) => string> = {
  unreached: () => "Never reached: the search could not make a call that runs this line.",
  same: (calls) =>
    `No other value: ${calls} ran this line, and no difference was seen, even inside the function. That does not prove there is none.`,
  hidden: (calls) =>
    `A difference that nothing shows: the mutant changes a value inside the function, but in ${calls} no steady result or effect differed. That does not prove that none can.`,
  unrepeatable: () =>
    "A difference that no test repeats: some calls differed, but no test of them passed alone and in other surroundings.",
};

/** `effort` is what the search had. One that ran out of time gets more when it is asked again. */
export function concluded(reply: Reply, effort: number): Outcome {
  if ("description" in reply) return reply;
  const { cause, calls, isUnfinished } = reply;
  if (isUnfinished) {
    const description = "The search ran out of time before it was finished. Search again to go on.";
    return { outcome: "skipped", description, unfinished: { effort: effort * EFFORT_STEP } };
  }
  const description = EXPLANATIONS[cause](plural(calls, "call"));
  return { outcome: "none", cause, calls: cause === "unrepeatable" ? 0 : calls, description };
}
