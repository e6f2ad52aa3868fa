import { expect, test } from "vitest";
import { readProjectFiles } from "../../../src/project/project.js";
import { selectorFor } from "../../../src/project/scope.js";
import { Project } from "../../support/project.js";

const project = readProjectFiles(new Project({ "shop.py": "", "cart.py": "" }).root);
const MUTANTS = [
  ["shop.py", "add", "shop.x_add__mutmut_1"],
  ["shop.py", "is_adult", "shop.x_is_adult__mutmut_1"],
  ["shop.py", "is_adult", "shop.x_is_adult__mutmut_2"],
  ["cart.py", "Cart.size", "cart.xǁCartǁsize__mutmut_1"],
].map(([file, name, id]) => ({ file, function: name, id }));

test.each([
  ["shop.py", [0, 1, 2]],
  ["shop", [0, 1, 2]],
  ["is_adult", [1, 2]],
  ["shop.py::add", [0]],
  ["Cart.size", [3]],
  ["shop.x_is_adult__mutmut_2", [2]],
  ["shop.x_is*", [1, 2]],
])("the target %s selects the mutants %j", (target, indexes) => {
  const selected = selectorFor(project, { targets: [target] }).mutants(MUTANTS);
  expect(selected).toEqual(indexes.map((index) => MUTANTS[index]));
});

test("a scope holds only its operators' mutants, and a pattern can name an operator", () => {
  const further = { file: "shop.py", function: "add", id: "shop.x_add__call_1" };
  const select = (targets: string[], operators?: string[]) =>
    selectorFor(project, { targets, operators }).mutants([...MUTANTS, further]);
  expect(select([])).toEqual(MUTANTS);
  expect(select([], ["call"])).toEqual([further]);
  expect(select(["add__call_*"], ["mutmut", "call"])).toEqual([further]);
  expect(select(["add__mutmut_1"], ["mutmut", "call"])).toEqual([MUTANTS[0]]);
});
