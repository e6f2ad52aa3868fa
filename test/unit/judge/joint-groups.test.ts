import { expect, test } from "vitest";
import { divided, jointGroups } from "../../../src/judge/joint-groups.js";
import { mutantOf, SOURCE } from "../../support/outlined-source.js";

test("only plain statements of one function share a run, each with one mutant", () => {
  const mutants = [
    ...["if a", "1", "g", "2", "3"].map(mutantOf),
    { ...mutantOf("cache"), function: "other" },
  ];
  const groups = jointGroups(mutants, () => SOURCE).map((group) => group.map(({ id }) => id));
  expect(groups).toEqual([["if a", "cache"], ["1"], ["g", "3"], ["2"]]);
});

test("a group that fails has its suspects kept apart, or else is halved", () => {
  const parts = (...suspects: number[]) => divided([1, 2, 3, 4], (n) => suspects.includes(n));
  expect(parts(3, 4)).toEqual([[3], [1, 2, 4]]);
  expect(parts(2)).toEqual([[2], [1, 3, 4]]);
  expect(parts(1, 2, 3, 4).map(String)).toEqual(["1,3", "2,4"]);
  expect(parts().map(String)).toEqual(["1,2", "3,4"]);
});
