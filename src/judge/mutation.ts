import { join } from "node:path";
import type { Mutant } from "../model/mutant.js";
import { functionAt } from "../model/outline.js";
import { applyPatch, patchedLines } from "../model/patch.js";
import { encodeSource } from "../project/outlines.js";
import type { Source } from "../store/sources.js";
import type { Swap } from "./protocol.js";
import type { Files } from "./worker.js";

/** The mutated file, or `undefined` if the file's encoding cannot hold the change. */
export function mutatedFile(mutant: Mutant, source: Source): Files | undefined {
  const bytes = encodeSource(applyPatch(source.text, mutant), source.outline.encoding);
  return bytes && new Map([[mutant.file, bytes]]);
}

/** How to put a mutant into a process that has already imported its file from `copyRoot`. */
export function swapFor(
  mutant: Mutant,
  source: Source,
  copyRoot: string,
  inSignature: boolean,
): Swap | undefined {
  const owner = functionAt(source.outline, mutant.line);
  return (
    owner && {
      path: join(copyRoot, mutant.file),
      name: owner.name,
      className: owner.className,
      line: owner.firstLine,
      original: source.lines.lines(owner.firstLine, owner.endLine),
      mutated: patchedLines(source.lines, mutant, owner.firstLine, owner.endLine),
      inSignature,
    }
  );
}
