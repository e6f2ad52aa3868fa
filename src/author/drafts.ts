import { z } from "zod";
import type { Candidate } from "../new-tests/test-files.js";
import { withoutFence } from "../provider/reply.js";
import { askHelper, type HelperOptions } from "../system/helper.js";
import type { Subject } from "./subject.js";
import type { Proposal } from "./test-prompts.js";

/** One test that the model proposed, as a module of its own. */
export interface Draft extends Candidate {
  name: string;
  /** The function that it tests. */
  target: string;
  /** Why it is not worth running. */
  problem: string | null;
  repairs: number;
}

const draftSchema = z.object({
  name: z.string(),
  source: z.string(),
  problem: z.string().nullable(),
});

/** Splits the code of a proposal, which may hold several tests, with `author/drafts.py`. */
export async function splitProposals(
  proposals: readonly Proposal[],
  { destination, framework }: Subject,
  repairs: number,
  options: HelperOptions,
): Promise<Draft[][]> {
  if (proposals.length === 0) return [];
  const request = { framework, codes: proposals.map(({ code }) => withoutFence(code)) };
  const replySchema = z.object({ drafts: z.array(z.array(draftSchema)) });
  const { drafts } = await askHelper("author.drafts", request, replySchema, options);
  return proposals.map(({ target }, index) =>
    (drafts[index] ?? []).map((draft) => ({ ...draft, destination, target, repairs })),
  );
}
