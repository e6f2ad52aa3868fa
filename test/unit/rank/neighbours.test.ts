import { expect, test } from "vitest";
import { withNeighbours } from "../../../src/rank/neighbours.js";

const RANK = { tier: "material", score: 62, reasons: ["Rule."], rules: ["logic"] };
const SURVIVOR = { fingerprint: "own", status: "survived" };

test.each([
  ["killed timeout killed killed", 65, "logic"],
  ["killed survived", 71, "logic"],
  ["pending skipped", 71, "logic"],
  ["survived", 74, "logic unchecked-statement"],
  ["noCoverage noCoverage noCoverage noCoverage", 77, "logic unchecked-statement"],
])("beside mutants that are %s, a survivor scores %d", (statuses, score, rules) => {
  const others = statuses.split(" ").map((status, index) => ({ fingerprint: `${index}`, status }));
  const ranked = withNeighbours(RANK, SURVIVOR, [SURVIVOR, ...others]);
  expect(ranked).toMatchObject({ tier: "material", score, rules: rules.split(" ") });
  expect(ranked.reasons).toHaveLength(ranked.rules.length);
});
