import { expect, test } from "vitest";
import { AGENT_STYLE } from "../../../src/text/style.js";
import { explainText, killText } from "../../../src/text/witnesses.js";

const idOf = (number: number) => `shop.x_fee__mutmut_${number}`;

test("explain gives a gap one entry, with each thing that was found in it", () => {
  const entry = (number, description, gap?) => ({
    id: idOf(number),
    file: "shop.py",
    line: 2,
    diff: `+ change ${number}`,
    witness: { outcome: "none", description },
    gap,
  });
  const mutants = [entry(1, "A."), entry(2, "A.", idOf(1)), entry(3, "B.", idOf(1))];
  expect(explainText({ mutants, others: 0 }, AGENT_STYLE).split("\n")).toEqual([
    "shop.py:2  shop.fee__mutmut_1",
    "  + change 1",
    "  A.",
    "  The same holds for fee__mutmut_2.",
    "  In the same gap, fee__mutmut_3: B.",
    "",
    "Found a witness for 0 of 3 survivors.",
  ]);
});

test("kill gives a line to each gap that got no test, and counts the survivors left out", () => {
  const remaining = [
    { id: idOf(1), reason: "A.", similarCount: 2 },
    { id: idOf(2), reason: "B.", gap: idOf(1) },
  ];
  const result = { files: [], alreadyKilled: [], doubtful: [], remaining, others: 0, score: null };
  const text = killText({ ...result, scoreBefore: null }, AGENT_STYLE, false, {
    killed: 0,
    remaining: 7,
  });
  expect(text).toContain(
    "7 survivors got no test:\n  shop.fee__mutmut_1, and 2 more in its gap: A.\n  and 4 more\n",
  );
});
