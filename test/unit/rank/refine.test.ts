import { expect, test } from "vitest";
import { refined } from "../../../src/rank/refine.js";

const ruled = (tier, score, rule = "rule") => ({ tier, score, reasons: ["Rule."], rules: [rule] });
const found = { outcome: "found", description: "`fee(10)` returns 5, but 2 with this mutant." };
const none = (calls) => ({ outcome: "none", description: "None found.", calls });

test("a witness lifts the weakest material survivor above any without one", () => {
  const lifted = refined(ruled("material", 60), found);
  expect(lifted.score).toBeGreaterThan(89);
  expect(lifted.reasons).toEqual([found.description, "Rule."]);
  expect(refined(ruled("material", 89), found).score).toBeLessThanOrEqual(100);
});

test("a witness settles an uncertain survivor, and refutes a guess at equivalence", () => {
  expect(refined(ruled("uncertain", 35), found)).toMatchObject({ tier: "material", score: 90 });
  expect(refined(ruled("likely equivalent", 4), found)).toMatchObject({
    tier: "material",
    reasons: [found.description],
  });
});

test("a witness to a difference that the rules think slight makes it uncertain", () => {
  expect(refined(ruled("cosmetic", 20), found).tier).toBe("uncertain");
  expect(refined(ruled("uncertain", 36, "sentence"), found).tier).toBe("uncertain");
});

test("a difference in wording alone moves a survivor one tier down", () => {
  const wording = { outcome: "wording", description: "Only the message differs." };
  expect(refined(ruled("material", 80), wording).tier).toBe("uncertain");
  expect(refined(ruled("uncertain", 50), wording)).toMatchObject({ tier: "cosmetic", score: 34 });
});

test("with no witness, the more that a search saw differ, the higher a survivor stands", () => {
  const scoreFor = (cause) => refined(ruled("material", 80), { ...none(60), cause }).score;
  expect(["unrepeatable", "hidden", "same"].map(scoreFor)).toEqual([84, 75, 70]);
});

test("finding no witness never changes the tier", () => {
  const rank = ruled("material", 80);
  expect(refined(rank, none(5000))).toMatchObject({ tier: "material", score: 70 });
  expect(refined(rank, none(3))).toEqual(rank);
  expect(refined(rank, { outcome: "skipped", description: "It opens a socket." })).toEqual(rank);
});
