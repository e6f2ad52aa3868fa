import { expect, test } from "vitest";
import { disabledTypes, MUTATION_TYPES } from "../../../src/project/mutation-types.js";
import { readWithPython } from "../../support/shop.js";

test("the types are those of the tested mutmut", () => {
  const script = `import json
from mutmut.mutation.mutators import mutation_type_names
print(json.dumps(sorted(mutation_type_names)))`;
  expect(MUTATION_TYPES).toEqual(readWithPython(script, ""));
});

test("mutmut 2's names are mapped, or named when mutmut 3 has no equivalent", () => {
  const names = [
    "string",
    "fstring",
    "decorator",
    "lambdef",
    "expr_stmt",
    "annassign",
    "or_test",
    "x",
  ];
  expect(disabledTypes(names, [])).toEqual({
    types: ["string", "lambda", "assignment"],
    ignored: ["or_test in disable_mutation_types", "x in disable_mutation_types"],
  });
});

test("enabling some types disables the rest, and enabling none that exists disables nothing", () => {
  const { types, ignored } = disabledTypes([], ["and_test", "string.wrap", "decorator"]);
  expect(MUTATION_TYPES.filter((type) => !types.includes(type))).toEqual([
    "operator",
    "operator.unary",
    "string.wrap",
  ]);
  expect(ignored).toEqual(["decorator in enable_mutation_types"]);
  expect(disabledTypes([], ["decorator"]).types).toEqual([]);
});
