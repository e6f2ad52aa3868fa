import { z } from "zod";
import { groupBy } from "../model/collections.js";
import type { Mutant } from "../model/mutant.js";
import { shortened } from "../model/wording.js";
import type { KillProposal } from "../new-tests/killing-tests.js";
import { importName, type Layout } from "../project/layout.js";
import type { BatchClient } from "../provider/batches.js";
import { fenced, prompt } from "../provider/prompt.js";
import { withoutFence } from "../provider/reply.js";
import type { Sources } from "../store/sources.js";
import { excerpt } from "./excerpt.js";

const MUTANTS_PER_REQUEST = 20;

const killsSchema = z.object({
  tests: z.array(
    z.object({
      mutant: z.string().describe("The mutant's label, such as M1."),
      witness: z.string().default("").describe("The input, and what each version does with it."),
      code: z.string(),
    }),
  ),
});

/**
 * The model's tests for these survivors, none of them proven yet. To have refused ones repaired, call
 * it again with their mutants and `refusals`. Failures of the service are left in `client`.
 */
export async function proposeKills(
  client: BatchClient,
  { project, sources }: { project: { layout: Layout }; sources: Sources },
  mutants: readonly Mutant[],
  refusals: ReadonlyMap<KillProposal, string>,
): Promise<KillProposal[]> {
  const labelOf = (mutant: Mutant) => `M${mutants.indexOf(mutant) + 1}`;
  const described = (mutant: Mutant) => {
    const last = [...refusals].findLast(([proposal]) => proposal.mutant.id === mutant.id);
    return [
      `${labelOf(mutant)}, in ${mutant.function || "the module"}, line ${mutant.line}:`,
      fenced(shortened(sources.diff(mutant), 2000), "diff"),
      ...(last ? ["This test was refused:", fenced(last[0].source), fenced(last[1], "")] : []),
    ].join("\n");
  };
  const proposals: KillProposal[] = [];
  for (const [file, inFile] of groupBy(mutants, (mutant) => mutant.file)) {
    const request = (batch: Mutant[]) =>
      prompt("kill", {
        file,
        module: importName(project.layout, file),
        source: excerpt(
          sources.get(file),
          batch.map(({ line }) => line),
        ),
        mutants: batch.map(described).join("\n\n"),
      });
    const replies = await client.askInBatches(inFile, MUTANTS_PER_REQUEST, request, killsSchema);
    const proposed = replies.flatMap(({ tests }) => tests);
    for (const mutant of inFile) {
      const test = proposed.find((each) => each.mutant.trim() === labelOf(mutant));
      if (test) proposals.push({ mutant, origin: "model", source: withoutFence(test.code) });
    }
  }
  return proposals;
}
