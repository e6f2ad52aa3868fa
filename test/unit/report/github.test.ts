import { expect, test } from "vitest";
import { groupBy } from "../../../src/model/collections.js";
import { githubReport } from "../../../src/report/github.js";
import { extentOf } from "../../../src/report/view.js";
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

test("no annotation is longer than the runner keeps, and each keeps its last line", () => {
  const place = { file: "a.py", line: 1, endLine: 1 };
  const unchecked = Array(23).fill({ ...place, reason: "\x01".repeat(100) });
  const gap = { ...gapOf("x".repeat(3000)), others: [gapOf("other")] };
  const [summary, annotation] = githubReport(viewOf([gap], { unchecked }))
    .split("\n")
    .map((line) => decodeURIComponent(line.split("::")[2]));
  for (const { length } of [summary, annotation]) {
    expect(length).toBeLessThanOrEqual(4096);
    expect(length).toBeGreaterThan(4000);
  }
  expect(summary.match(/^Not checked: a\.py:1/gm)).toHaveLength(20);
  expect(summary).toMatch(/\nNot checked: 3 more changes\.$/);
  expect(annotation.split("\n").at(-1)).toBe(extentOf(gap));
});
