import { beforeAll, describe, expect, test } from "vitest";
import { applyRules } from "../../../src/rank/rules.js";
import { dedent, python } from "../../support/project.js";
import { CASES, LIBRARY } from "./cases.js";

const MARK = /«(.*?)→(.*?)»/s;

/** A file and its one mutant, from source in which the change is marked `«old→new»`. */
function marked(path, source) {
  const { index: start, 1: old, 2: replacement } = MARK.exec(source);
  const mutant = { fingerprint: path, file: path, start, end: start + old.length, replacement };
  return { path, text: source.replace(MARK, "$1"), mutant };
}

async function rank(sources, library = []) {
  const files = sources.map((source, index) => marked(`app/m${index}.py`, source));
  const mutants = files.map(({ mutant }) => mutant);
  const ranks = await applyRules(python(), [...files, ...library], mutants, {});
  return files.map(({ path }) => ranks.get(path));
}

const cases = Object.entries(CASES).flatMap(([tier, rows]) =>
  rows.map(([rule, fact, source]) => ({ tier, rule, fact, source: dedent(source) })),
);
let ranks = [];

beforeAll(async () => {
  ranks = await rank(
    cases.map(({ source }) => source),
    [{ path: "app/lib.py", text: dedent(LIBRARY) }],
  );
});

for (const [index, { tier, rule, fact }] of cases.entries()) {
  test(`${tier}: ${fact}`, () => {
    expect([ranks[index].tier, ranks[index].rules[0]]).toEqual([tier, rule]);
  });
}

test("every tier scores above the next", () => {
  const scores = (tier) => ranks.filter((each) => each.tier === tier).map(({ score }) => score);
  const floors = { material: [60, 89], uncertain: [35, 59], cosmetic: [15, 34] };
  for (const [tier, [low, high]] of Object.entries({ ...floors, "likely equivalent": [0, 14] })) {
    expect(Math.min(...scores(tier))).toBeGreaterThanOrEqual(low);
    expect(Math.max(...scores(tier))).toBeLessThanOrEqual(high);
  }
});

test("only identical bytecode is called proven", () => {
  const proven = ranks.filter(({ reasons }) => /proven/i.test(reasons.join()));
  expect(new Set(proven.flatMap(({ rules }) => rules))).toEqual(new Set(["identical-bytecode"]));
});

describe("awkward source", () => {
  test("emoji, a byte-order mark, CRLF, tabs and form feeds do not shift the change", async () => {
    const source =
      '\ufeffFACES = "😀😀😀"\r\n\f\r\nclass A:\r\n\t@staticmethod\r\n\tdef f(n):\r\n\t\tlog.info("😀"); return n «>→>=» 1\r\n';
    const [found] = await rank([source]);
    expect(found.rules[0]).toBe("boundary");
  });

  test("module-level code and one-line classes are ranked", async () => {
    const found = await rank(["A = 1; LIMIT = 2 «*→/» A\n", "class A: size = 1 «+→-» 2\n"]);
    expect(found.map(({ rules }) => rules[0])).toEqual(["arithmetic", "arithmetic"]);
  });

  test("a file that does not parse is left out, and a mutant that does not is unranked", async () => {
    const found = await rank([
      "def f(:\n  return «1→2»\n",
      "def f():\n  return «1→)»\n",
      "def f():\n  return «1→2»\n",
    ]);
    expect(found.map((each) => each?.tier)).toEqual([undefined, "uncertain", "material"]);
  });
});
