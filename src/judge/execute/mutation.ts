import { join } from "node:path";
import { groupBy } from "../../model/collections.js";
import type { Mutant } from "../../model/mutant.js";
import { functionAt, type SourceFile } from "../../model/outline.js";
import { applyPatches } from "../../model/patch.js";
import { withPlainNewlines } from "../../model/source-text.js";
import { encodeSource } from "../../project/outlines.js";
import type { Source, Sources } from "../../store/sources.js";
import { isInFunction } from "../plan/reach.js";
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

/** How to put mutants of one function into a process that has imported their file from `copyRoot`. */
export function swapFor(
  mutants: readonly Mutant[],
  source: Source,
  copyRoot: string,
): Swap | undefined {
  const owner = functionAt(source.outline, mutants[0]?.line ?? 0);
  if (!owner || mutants.some((mutant) => !isInFunction(mutant, owner, source.text)))
    return undefined;
  const original = source.lines.lines(owner.firstLine, owner.endLine);
  const origin = source.lines.lineStart(owner.firstLine);
  const text = source.text.slice(origin, source.lines.lineEnd(owner.endLine));
  const patches = mutants.map((each) => ({
    ...each,
    start: each.start - origin,
    end: each.end - origin,
  }));
  return {
    path: join(copyRoot, source.path),
    name: owner.name,
    className: owner.className,
    line: owner.firstLine,
    original,
    mutated: withPlainNewlines(applyPatches(text, patches)),
    inSignature: mutants.some(({ line }) => line < owner.bodyLine || line === owner.defLine),
  };
}

/** Absent if one of the mutants can only be put in by an import. */
export function swapsFor(
  mutants: readonly Mutant[],
  sources: Sources,
  copyRoot: string,
): Swap[] | undefined {
  const byFunction = groupBy(mutants, (mutant) => sources.functionOf(mutant));
  const swaps = [...byFunction.values()].map((each) =>
    swapFor(each, sources.get(each[0]?.file ?? ""), copyRoot),
  );
  return swaps.every((swap) => swap !== undefined) ? swaps : undefined;
}
