import { join } from "node:path";
import { z } from "zod";
import { swapFor } from "../judge/mutation.js";
import type { Reach } from "../judge/reach.js";
import type { Mutant } from "../model/mutant.js";
import type { FunctionOutline } from "../model/outline.js";
import { applyPatch, patchedLines } from "../model/patch.js";
import { type Witness, witnessSchema } from "../model/witness.js";
import { plural } from "../model/wording.js";
import type { Source } from "../store/sources.js";
import type { Helper } from "../system/helper.js";

/** A mutant to search for, with what the search needs to know about it. */
export interface Target {
  mutant: Mutant;
  source: Source;
  owner: FunctionOutline;
  reach: Reach | undefined;
  /** The rules take it for cosmetic or equivalent, so it gets a shorter search. */
  seemsHarmless: boolean;
}

const replySchema = z.union([
  witnessSchema,
  z.object({ outcome: z.literal("none"), calls: z.number(), wasUnrepeatable: z.boolean() }),
]);

/** The first and last line of the changed statement. If one of them runs, the mutant was reached. */
function statementOf({ mutant, owner }: Target): [number, number] {
  const touched = owner.statements.filter(
    ([first, last]) => first <= mutant.endLine && mutant.line <= last,
  );
  if (touched.length === 0 || mutant.line <= owner.defLine) return [owner.firstLine, owner.endLine];
  return [
    Math.min(...touched.map(([first]) => first)),
    Math.max(...touched.map(([, last]) => last)),
  ];
}

function requestFor(target: Target, copyRoot: string): unknown {
  const { mutant, source, owner, reach } = target;
  const runsAtImport = reach?.moment === "import";
  const inSignature = mutant.line < owner.bodyLine || mutant.line === owner.defLine;
  return {
    fingerprint: mutant.fingerprint,
    file: mutant.file,
    path: join(copyRoot, mutant.file),
    text: applyPatch(source.text, mutant),
    swap: runsAtImport ? undefined : swapFor(mutant, source, copyRoot, inSignature),
    runsAtImport,
    seemsHarmless: target.seemsHarmless,
    statement: statementOf(target),
    function: {
      name: owner.name,
      className: owner.className,
      lines: [owner.firstLine, owner.endLine],
      original: source.lines.lines(owner.firstLine, owner.endLine),
      mutated: patchedLines(source.lines, mutant, owner.firstLine, owner.endLine),
    },
  };
}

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

/** Asks a running search helper about one mutant. Absent if the helper has ended. */
export async function searchOne(
  helper: Helper,
  target: Target,
  copyRoot: string,
): Promise<Witness | undefined> {
  helper.send(requestFor(target, copyRoot));
  const reply = await helper.receive(replySchema);
  return reply && "wasUnrepeatable" in reply
    ? noneFound(reply.calls, reply.wasUnrepeatable)
    : reply;
}
