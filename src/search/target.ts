import { swapFor } from "../judge/execute/mutation.js";
import type { Reach } from "../judge/plan/reach.js";
import type { Mutant } from "../model/mutant.js";
import { type FunctionOutline, functionAt } from "../model/outline.js";
import { applyPatch } from "../model/patch.js";
import type { LineRange } from "../model/run.js";
import type { Source } from "../store/sources.js";

/** A mutant to search for, with what the search needs to know about it. */
export interface Target {
  mutant: Mutant;
  source: Source;
  /** Its function. For a mutant in a constant, a function that uses the constant. */
  owner: FunctionOutline | undefined;
  reach: Reach | undefined;
  /** The rules take it for cosmetic or equivalent, so it gets a shorter search. */
  seemsHarmless: boolean;
  /** How many times the usual CPU time it gets. */
  effort: number;
}

export const keyOf = (file: string, { firstLine }: FunctionOutline) => `${file}:${firstLine}`;

/** The first line of a function that uses the name which the mutant's statement assigns. */
function firstUse(mutant: Mutant, source: Source): number | undefined {
  const above = source.lines.lines(1, mutant.line);
  const name = [...above.matchAll(/^(?: {4})?(\w+)\s*(?::[^=\n]+)?=\s/gm)].at(-1)?.[1];
  const use = new RegExp(`\\b${name}\\b`);
  for (const { bodyLine, endLine } of name ? source.outline.functions : []) {
    for (let line = bodyLine; line <= endLine; line++)
      if (use.test(source.lines.lines(line, line))) return line;
  }
  return undefined;
}

export function functionFor(mutant: Mutant, source: Source): FunctionOutline | undefined {
  const { outline } = source;
  return functionAt(outline, mutant.line) ?? functionAt(outline, firstUse(mutant, source) ?? 0);
}

const holds = ({ firstLine, endLine }: FunctionOutline, { line }: Mutant) =>
  firstLine <= line && line <= endLine;

/** The first and last line of the changed statement. If one of them runs, the mutant was reached. */
function statementOf({ mutant, owner, source }: Target): LineRange {
  if (!owner) return [mutant.line, mutant.endLine];
  const use = holds(owner, mutant) ? undefined : firstUse(mutant, source);
  const [from, to] = [use ?? mutant.line, use ?? mutant.endLine];
  const touched = owner.statements.filter(([first, last]) => first <= to && from <= last);
  if (touched.length === 0 || from <= owner.defLine) return [owner.firstLine, owner.endLine];
  return [
    Math.min(...touched.map(([first]) => first)),
    Math.max(...touched.map(([, last]) => last)),
  ];
}

/** It takes effect as its module is imported, so it cannot be swapped into a running process. */
export function isStatic({ mutant, owner, reach }: Target): boolean {
  const isInBody = owner && holds(owner, mutant) && mutant.line >= owner.defLine;
  return reach?.moment === "import" || !isInBody;
}

/** A mutant as `search/witness/` takes it. */
export function requestFor(target: Target, copyRoot: string) {
  const { mutant, source, owner } = target;
  const runsAtImport = isStatic(target);
  return {
    fingerprint: mutant.fingerprint,
    file: mutant.file,
    originalText: source.text,
    text: applyPatch(source.text, mutant),
    swap: runsAtImport ? undefined : swapFor([mutant], source, copyRoot),
    runsAtImport,
    seemsHarmless: target.seemsHarmless,
    effort: target.effort,
    changed: [mutant.line, mutant.endLine],
    statement: statementOf(target),
    function: owner && {
      name: owner.name,
      className: owner.className,
      lines: [owner.firstLine, owner.endLine],
    },
  };
}
