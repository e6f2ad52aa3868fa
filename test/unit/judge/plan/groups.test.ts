import { expect, test } from "vitest";
import { groupsOf } from "../../../../src/judge/plan/groups.js";
import { mutantOf, SOURCE } from "../../../support/outlined-source.js";

const idsOf = (mutants) =>
  groupsOf(mutants, () => SOURCE).map((group) => group.map(({ id }) => id));

test("only plain statements of one function share a run, each with one mutant", () => {
  const mutants = [
    ...["if a", "1", "g", "2", "3"].map(mutantOf),
    { ...mutantOf("cache"), function: "other" },
  ];
  expect(idsOf(mutants)).toEqual([["if a", "cache"], ["1"], ["g", "3"], ["2"]]);
});

test("the same change in two functions never shares one", () => {
  const elsewhere = (replacement) => ({
    ...mutantOf("3"),
    id: "other",
    function: "other",
    replacement,
  });
  const first = { ...mutantOf("3"), replacement: "4" };
  expect(idsOf([first, elsewhere("4")])).toEqual([["3"], ["other"]]);
  expect(idsOf([first, elsewhere("None")])).toEqual([["3", "other"]]);
});
