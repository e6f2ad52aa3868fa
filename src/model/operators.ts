import { closest } from "fastest-levenshtein";
import { z } from "zod";
import { MutsieveError } from "./errors.js";

/** The operators that come on top of mutmut's. `operators/mutants.py` has the same names. */
export const FURTHER_OPERATORS = [
  ...["statement", "condition", "operand", "await", "with", "except", "element", "constant"],
  ...["declaration", "decorator", "override", "regex", "call", "wrapper", "skipped"],
];
const MUTMUT = "mutmut";
const OPERATORS = [MUTMUT, ...FURTHER_OPERATORS];
/** Stands as the operator of a user's own mutants, which every set includes. */
export const CUSTOM = "custom";

/** Names in the order of `OPERATORS`. Absent for mutmut's alone. */
export type OperatorSet = readonly string[] | undefined;

/** A set of operators, as a flag or a setting gives it. */
export const operatorsInput = z
  .union([z.string(), z.array(z.string())], "expected mutmut, all, or the names of operators")
  .describe("Which mutants are made: `mutmut` (the default), `all`, or names with commas between.");

const NUMBERED = new RegExp(`__(${[...OPERATORS, CUSTOM].join("|")})_([^_.]*)$`);

/** The parts of an id, or of a pattern for ids: `shop.x_fee__condition_2`. */
export function splitId(id: string): { name: string; operator?: string; number?: string } {
  const match = NUMBERED.exec(id);
  return { name: id.slice(0, match?.index), operator: match?.[1], number: match?.[2] };
}

export function operatorOf({ id }: { id: string }): string {
  return splitId(id).operator ?? MUTMUT;
}

export function parseOperators(given: z.infer<typeof operatorsInput> = MUTMUT): OperatorSet {
  const names = [given].flat().flatMap((text) => text.toLowerCase().split(/[\s,]+/));
  const chosen = new Set(names.filter(Boolean).flatMap((n) => (n === "all" ? OPERATORS : n)));
  const unknown = [...chosen].find((name) => !OPERATORS.includes(name));
  const choices = `Give all, or any of: ${OPERATORS.join(", ")}.`;
  if (chosen.size === 0) throw new MutsieveError("No operator is named.", choices);
  if (unknown !== undefined) {
    throw new MutsieveError(
      `There is no operator "${unknown}". Did you mean "${closest(unknown, ["all", ...OPERATORS])}"?`,
      choices,
    );
  }
  const set = OPERATORS.filter((name) => chosen.has(name));
  return set.length === 1 && set[0] === MUTMUT ? undefined : set;
}

/** What `--operators` takes to choose this set. */
export function operatorsText(set: OperatorSet = [MUTMUT]): string {
  return set.join() === OPERATORS.join() ? "all" : set.join(",");
}

export function isChosen(set: OperatorSet, mutant: { id: string }): boolean {
  const operator = operatorOf(mutant);
  return operator === CUSTOM || (set ? set.includes(operator) : operator === MUTMUT);
}
