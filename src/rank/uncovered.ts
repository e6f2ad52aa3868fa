import type { Coverage } from "../judge/plan/reach.js";
import { groupBy } from "../model/collections.js";
import type { Mutant } from "../model/mutant.js";
import type { Sources } from "../store/sources.js";

export type Span = [first: number, last: number];

/** A function's statements that no test runs, with no line between them that a test does run. */
export interface UncoveredBlock {
  lines: Span;
  mutants: Mutant[];
  /** The first line of the `if` or loop that tests reach, and that never lets them in. */
  guardLine?: number;
}

export interface Code {
  sources: Sources;
  coverage: Coverage | undefined;
}

function statementAt(line: number, mutant: Mutant, sources: Sources): Span | undefined {
  const found = sources
    .functionOf(mutant)
    ?.statements.findLast(([first, last]) => first <= line && line <= last);
  return found && [found[0], found[1]];
}

export function statementOf(mutant: Mutant, sources: Sources): Span {
  return statementAt(mutant.line, mutant, sources) ?? [mutant.line, mutant.endLine];
}

/** The last statement above a block that a test runs, if the block is nested in it. */
function guardAbove(first: number, mutant: Mutant, { sources, coverage }: Code) {
  const run = coverage?.use(mutant.file).lines ?? {};
  const indent = (line: number) => sources.get(mutant.file).lines.lines(line).search(/\S/);
  const top = sources.functionOf(mutant)?.bodyLine ?? first;
  let line = first - 1;
  while (line >= top && !run[line]) line--;
  const guard = line >= top ? statementAt(line, mutant, sources)?.[0] : undefined;
  return guard !== undefined && indent(guard) < indent(first) ? guard : undefined;
}

/** The blocks that hold some mutants that no test runs. */
export function uncoveredBlocks(mutants: readonly Mutant[], code: Code): UncoveredBlock[] {
  const blocks: UncoveredBlock[] = [];
  const byFunction = groupBy(mutants, (mutant) => code.sources.functionOf(mutant) ?? mutant.file);
  for (const inFunction of byFunction.values()) {
    let block: UncoveredBlock | undefined;
    for (const mutant of inFunction.sort((a, b) => a.line - b.line)) {
      const [first, last] = statementOf(mutant, code.sources);
      const run = code.coverage?.use(mutant.file).lines ?? {};
      for (let line = block?.lines[1] ?? first; block && line < first; line++) {
        if (run[line]) block = undefined;
      }
      if (!block) {
        block = { lines: [first, last], mutants: [], guardLine: guardAbove(first, mutant, code) };
        blocks.push(block);
      }
      block.lines[1] = Math.max(block.lines[1], last);
      block.mutants.push(mutant);
    }
  }
  return blocks;
}
