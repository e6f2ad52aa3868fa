import { expect, test } from "vitest";
import { jointGroups } from "../../../src/judge/joint-groups.js";
import { mutantOf, SOURCE } from "../../support/outlined-source.js";

test("only plain statements of one function share a run, each with one mutant", () => {
  const mutants = [
    ...["if a", "1", "g", "2", "3"].map(mutantOf),
    { ...mutantOf("cache"), function: "other" },
  ];
  const groups = jointGroups(mutants, () => SOURCE).map((group) => group.map(({ id }) => id));
  expect(groups).toEqual([["if a", "cache"], ["1"], ["g", "3"], ["2"]]);
});
