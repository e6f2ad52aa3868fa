import { append, groupBy, halves } from "../model/collections.js";
import type { Mutant } from "../model/mutant.js";
import { functionAt } from "../model/outline.js";
import type { Source } from "../store/sources.js";
import { spanOf } from "./reach.js";

/** A change to one of these can keep the function's other statements from running. */
const HEADER = /^\s*(@|(async|def|class|if|elif|else|while|for|with|except|match|case)\b)/;

/** Names a mutant's statement. Absent if it must be the only mutant of its function in a run. */
function statementOf(mutant: Mutant, source: Source): string | undefined {
  const owner = functionAt(source.outline, mutant.line);
  const span = owner && spanOf(mutant, owner, source.text);
  // A patch over several statements would overlap their own mutants.
  if (!owner?.statements.some(([first, last]) => first <= mutant.line && mutant.endLine <= last))
    return undefined;
  return span && !HEADER.test(source.lines.lines(span[0])) ? String(span) : undefined;
}

/** Divides mutants into few groups, such that none in a group can cut another out of its function. */
export function jointGroups(
  mutants: readonly Mutant[],
  sourceOf: (path: string) => Source,
): Mutant[][] {
  const groups = new Map<number, Mutant[]>();
  for (const inFunction of groupBy(mutants, (each) => `${each.file}:${each.function}`).values()) {
    const byStatement = groupBy(inFunction, (each) => statementOf(each, sourceOf(each.file)));
    const alone = byStatement.get(undefined) ?? [];
    byStatement.delete(undefined);
    for (const [index, mutant] of alone.entries()) append(groups, index, mutant);
    for (const inStatement of byStatement.values())
      for (const [index, mutant] of inStatement.entries())
        append(groups, alone.length + index, mutant);
  }
  return [...groups.values()];
}

/** Two groups for one that has failed. Its suspects are kept apart, as they may fail only together. */
export function divided<T>(group: readonly T[], isSuspect: (each: T) => boolean): T[][] {
  const suspects = group.filter(isSuspect);
  if (suspects.length === 0) return halves(group);
  const apart = new Set(suspects.filter((_, index) => index % 2 === 0));
  return [[...apart], group.filter((each) => !apart.has(each))];
}
