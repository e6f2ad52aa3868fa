import { z } from "zod";
import { type Witness, witnessSchema } from "../model/witness.js";
import { plural } from "../model/wording.js";

/** What one of the two searches says of a mutant. */
export const replySchema = z.union([
  witnessSchema.and(
    z.object({
      /** The places that a witness runs, as `path:line`. */
      ran: z.array(z.string()).optional(),
      /** Its test holds a long loop, so the other search may well write a better one. */
      isClumsy: z.boolean().optional(),
    }),
  ),
  z.object({
    outcome: z.literal("none"),
    calls: z.number(),
    wasUnrepeatable: z.boolean(),
    isUnfinished: z.boolean().optional(),
  }),
]);
export type Reply = z.infer<typeof replySchema>;
export type Outcome = Witness & { ran?: string[]; isClumsy?: boolean };

type Unfinished = NonNullable<Extract<Witness, { outcome: "skipped" }>["unfinished"]>;
export type Varied = Unfinished["varied"];

export const skipped = (reason: string): Witness => ({
  outcome: "skipped",
  description: `Not searched: ${reason}.`,
});

export const unfinished = (progress: Unfinished): Witness => ({
  outcome: "skipped",
  description: "The search ran out of time before it was finished. Search again to go on.",
  unfinished: progress,
});

function noneFound(calls: number, wasUnrepeatable: boolean): Witness {
  if (wasUnrepeatable) {
    const description = "Some calls differed, but in no way that a test could repeat.";
    return { outcome: "none", calls: 0, description };
  }
  const description =
    calls === 0
      ? "The search could not make a call that runs this line."
      : `No difference showed in ${plural(calls, "call")} that ran this line. That does not prove there is none.`;
  return { outcome: "none", calls, description };
}

/** Joins what varying the tests came to with the `reply` of the search that made new calls. */
export function concluded(
  { effort, varied, earlier }: { effort: number; varied?: Varied; earlier?: Reply },
  reply: Reply,
): Outcome {
  if (reply.outcome === "found" && !reply.doubt) return reply;
  if (earlier?.outcome === "found") return earlier;
  if (reply.outcome === "found" || reply.outcome === "wording") return reply;
  if (varied?.wording) return { outcome: "wording", description: varied.wording };
  const replies = [earlier, reply].flatMap((each) =>
    each && "wasUnrepeatable" in each ? each : [],
  );
  if (replies.some((each) => each.isUnfinished)) return unfinished({ effort: effort * 3, varied });
  const calls = (varied?.calls ?? 0) + (reply.outcome === "none" ? reply.calls : 0);
  if (reply.outcome === "skipped" && calls === 0) return reply;
  const wasUnrepeatable = replies.some((each) => each.wasUnrepeatable);
  const none = noneFound(calls, wasUnrepeatable);
  // The calls may have missed what the tests' fixtures would have shown.
  if (earlier?.outcome !== "skipped") return none;
  const reason = earlier.description.replace("Not searched", "The tests were not varied");
  return { ...none, description: `${none.description} ${reason}` };
}
