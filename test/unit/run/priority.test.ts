import { expect, test } from "vitest";
import type { Mutant } from "../../../src/model/mutant.js";
import { byPriority } from "../../../src/run/priority.js";

test("begun work goes first, then changed code, then by tier with the functions taking turns", () => {
  const scores = { a1: 20, a2: 70, a3: 90, b1: 65, b2: 20, c1: 20, d1: 20 };
  const mutants = Object.keys(scores).map(
    (id) => ({ id, file: "m.py", function: id[0] }) as Mutant,
  );
  const order = byPriority(mutants, {
    isBegun: ({ id }) => id === "d1",
    isChanged: ({ id }) => id === "c1",
    rankOf: ({ id }) => ({ score: scores[id], tier: scores[id] > 60 ? "material" : "cosmetic" }),
  });
  expect(order.map(({ id }) => id)).toEqual(["d1", "c1", "a3", "b1", "a2", "a1", "b2"]);
});
