import { expect, test } from "vitest";
import { groupBy } from "../../../src/model/collections.js";
import { githubReport } from "../../../src/report/github.js";
import { gapOf, viewOf } from "../../support/report-view.js";

const gaps = (count, tier) => Array.from({ length: count }, (_, n) => gapOf(`gap ${n}`, { tier }));

test.each([
  ["material gaps", gaps(49, "material"), { notice: 1, warning: 10 }, 39],
  ["cosmetic gaps", gaps(49, "cosmetic"), { notice: 10 }, 40],
  ["both", [...gaps(1, "material"), ...gaps(48, "cosmetic")], { notice: 10, warning: 1 }, 39],
])("with many %s, no level has more annotations than GitHub shows", (_, many, levels, rest) => {
  const lines = githubReport(viewOf(many)).split("\n");
  const byLevel = [...groupBy(lines, (line) => /^::(\w+)/.exec(line)[1])];
  expect(Object.fromEntries(byLevel.map(([level, { length }]) => [level, length]))).toEqual(levels);
  expect(lines[0]).toContain(`Not annotated: ${rest} more gaps.`);
  expect(lines[1]).toContain("gap 0");
});
