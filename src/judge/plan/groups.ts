import type { Mutant } from "../../model/mutant.js";
import { functionAt } from "../../model/outline.js";
import type { Source } from "../../store/sources.js";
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

/** What a mutant takes up in its group, and what must be free there for it. */
function claimsOf(mutant: Mutant, source: Source) {
  const owner = `${mutant.file}:${mutant.function}`;
  const statement = statementOf(mutant, source);
  // The same change in two places can cancel out, as when both write one word for a later join.
  const change = JSON.stringify([source.text.slice(mutant.start, mutant.end), mutant.replacement]);
  const own = `${owner} ${statement ?? "whole"}`;
  return {
    takes: [change, own, owner],
    needs: [change, own, statement ? `${owner} whole` : owner],
  };
}

/** Divides mutants into few groups, in which none can hide another. */
export function groupsOf(
  mutants: readonly Mutant[],
  sourceOf: (path: string) => Source,
): Mutant[][] {
  const groups: { members: Mutant[]; taken: Set<string> }[] = [];
  for (const mutant of mutants) {
    const { takes, needs } = claimsOf(mutant, sourceOf(mutant.file));
    const group = groups.find(({ taken }) => !needs.some((each) => taken.has(each))) ?? {
      members: [],
      taken: new Set(),
    };
    if (group.members.push(mutant) === 1) groups.push(group);
    for (const each of takes) group.taken.add(each);
  }
  return groups.map(({ members }) => members);
}
