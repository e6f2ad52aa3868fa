import { expect, test } from "vitest";
import { refined } from "../../../src/rank/refine.js";
import {
  branchRepresentative,
  isPassedOver,
  UNTESTED_BRANCH,
} from "../../../src/rank/untested-branch.js";

const RANKS = {
  log: { tier: "cosmetic", score: 33 },
  wording: { tier: "cosmetic", score: 22, inActingBranch: true },
  message: { tier: "cosmetic", score: 30, inActingBranch: true },
  status: { tier: "material", score: 70 },
};

test.each([
  ["the highest in a branch that acts", "log wording message", "message"],
  ["none if the branch only logs", "log", undefined],
  ["none if the block has a material mutant already", "message status", undefined],
])("the mutant that stands for an untested branch is %s", (_, block, expected) => {
  expect(branchRepresentative(block.split(" "), (name) => RANKS[name])).toBe(expected);
});

test("a branch stays material when a search finds that its mutant changes only wording", () => {
  const witness = { outcome: "wording", description: "Only the message differs." };
  expect(refined(UNTESTED_BRANCH, witness)).toMatchObject({ tier: "material", score: 60 });
});

test.each([
  ["tests run its condition only", { 3: [0] }, true],
  ["a test enters it", { 3: [0], 6: [0] }, false],
  ["no test reaches its condition", { 2: [0] }, false],
])("whether a branch is passed over, if %s", (_, lines, expected) => {
  expect(isPassedOver([3, 5, 6], { lines })).toBe(expected);
});
