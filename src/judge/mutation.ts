import { join } from "node:path";
import { groupBy } from "../model/collections.js";
import type { Mutant } from "../model/mutant.js";
import { functionAt, type SourceFile } from "../model/outline.js";
import { applyPatches, patchedLines } from "../model/patch.js";
import { encodeSource } from "../project/outlines.js";
import type { Source } from "../store/sources.js";
import type { Files } from "./outcome.js";
import type { Swap } from "./protocol.js";

/** The files with these mutants in them, or `undefined` if an encoding cannot hold a change. */
export function mutatedFiles(
  mutants: readonly Mutant[],
  sources: { get(path: string): SourceFile },
): Files | undefined {
  const files = new Map<string, Buffer>();
  for (const [path, inFile] of groupBy(mutants, ({ file }) => file)) {
    const { text, outline } = sources.get(path);
    const bytes = encodeSource(applyPatches(text, inFile), outline.encoding);
    if (!bytes) return undefined;
    files.set(path, bytes);
  }
  return files;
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
