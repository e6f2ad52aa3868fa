/** The types that `disable_mutation_types` takes in the tested mutmut 3. A name covers `name.*`. */
export const MUTATION_TYPES = [
  ...["argument.keyword", "argument.removal", "assignment", "assignment.augmented"],
  ...["if_expression", "keyword", "lambda", "match", "name", "number", "operator"],
  ...["operator.unary", "string.lower", "string.method.swap", "string.upper", "string.wrap"],
];

/** mutmut 2's names, where mutmut 3 has another. */
const RENAMED = new Map([
  ["lambdef", "lambda"],
  ["expr_stmt", "assignment"],
]);
/** mutmut 3 makes no mutants of these types, so there is nothing to disable. */
const NEVER_MADE = ["decorator", "fstring"];
/** mutmut 3 cannot tell these from the rest of a wider type. */
const PART_OF = new Map([
  ["and_test", "operator"],
  ["or_test", "operator"],
  ["annassign", "assignment"],
]);

const covers = (name: string, type: string) => `${type}.`.startsWith(`${name}.`);
const isKnown = (name: string) => MUTATION_TYPES.some((type) => covers(name, type));
const renamed = (name: string) => RENAMED.get(name) ?? name;

/** What to have mutmut 3 disable, given either version's names, and the names with no equivalent. */
export function disabledTypes(
  disable: readonly string[],
  enable: readonly string[],
): { types: string[]; ignored: string[] } {
  const wanted = enable.map((name) => PART_OF.get(name) ?? renamed(name)).filter(isKnown);
  const isUnwanted = (type: string) =>
    wanted.length > 0 && !wanted.some((name) => covers(name, type) || covers(type, name));
  const types = [...disable.map(renamed).filter(isKnown), ...MUTATION_TYPES.filter(isUnwanted)];
  const isDisabled = (name: string) =>
    NEVER_MADE.includes(name) || types.includes(PART_OF.get(name) ?? renamed(name));
  const isEnabled = (name: string) => wanted.includes(PART_OF.get(name) ?? renamed(name));
  return {
    types,
    ignored: [
      ...disable
        .filter((name) => !isDisabled(name))
        .map((name) => `${name} in disable_mutation_types`),
      ...enable
        .filter((name) => !isEnabled(name))
        .map((name) => `${name} in enable_mutation_types`),
    ],
  };
}
