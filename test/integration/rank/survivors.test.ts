import { cpSync } from "node:fs";
import { beforeAll, describe, expect, test } from "vitest";
import { withLock } from "../../../src/store/lock.js";
import { connect } from "../../support/mcp.js";
import { Project } from "../../support/project.js";

const FILES = {
  "shop.py": `
    import logging

    log = logging.getLogger(__name__)


    def fee(weight):
        log.info("Weighing")
        if weight > 10:
            return 5
        return 2


    def refund(price, days):
        if days is None:
            half = price / 2
            return half - 1
        if price is None:
            raise ValueError("No price")
        return price
  `,
  "tests/test_shop.py": `
    from shop import fee, refund

    def test_fee():
        assert (fee(1), fee(20)) == (2, 5)

    def test_refund():
        assert refund(8, 1) == 8
  `,
};
const ACCEPTED = "mutsieve-accepted.toml";

const judged = new Project(FILES);
let all = [];
const idOf = (change) => all.find(({ diff }) => diff.includes(change)).id;

function copy() {
  const project = new Project();
  cpSync(judged.root, project.root, { recursive: true });
  return project;
}

beforeAll(async () => {
  await judged.json("run");
  all = (await judged.json("survivors", "--all")).survivors;
});

describe("survivors", () => {
  test("--all lists each survivor, uncovered ones too, with logging last", async () => {
    const { counts } = await judged.json("results");
    expect(all).toHaveLength(counts.survived + counts.noCoverage);
    const tiers = all.map(({ tier, diff }) => [tier, diff.includes("log.info")]);
    expect(tiers).toEqual([
      ...Array(all.length - 7).fill(["material", false]),
      ...Array(3).fill(["cosmetic", false]),
      ...Array(4).fill(["cosmetic", true]),
    ]);
  });

  test("a page has one entry for each statement, and for each uncovered block", async () => {
    const page = await judged.json("survivors");
    const gaps = page.survivors.map((gap) => String(gap.uncoveredLines ?? gap.line));
    expect(gaps.sort()).toEqual(["15,16", "18,18", "7", "8"]);
    const members = page.survivors.map(({ similarCount = 0 }) => similarCount + 1);
    expect(members.reduce((sum, count) => sum + count)).toBe(page.survivorCount);
    const firsts = all.filter(({ gap }) => !gap).map(({ id }) => id);
    expect(firsts).toEqual(page.survivors.map(({ id }) => id));
  });

  test("one mutant of a `raise` that no test runs stands for the branch", () => {
    expect(all.filter(({ line }) => line === 18).map(({ rules }) => rules[0])).toEqual([
      "untested-branch",
      ...Array(3).fill("exception-wording"),
    ]);
  });

  test("explain takes one survivor of each gap before a second of any", async () => {
    const page = await judged.json("survivors");
    const { mutants } = await copy().json("explain", "--limit", "2");
    const ids = (list) => list.map(({ id }) => id).sort();
    expect(ids(mutants)).toEqual(ids(page.survivors.slice(0, 2)));
  });

  test("a branch for another environment is uncertain, and one for another input is not", async () => {
    const project = new Project({
      "shop.py": `
        PY2 = False

        def size(n):
            if PY2:
                return n + 1
            if n is None:
                return 2 * 3
            return n
      `,
      "test_shop.py": `
        from shop import size

        def test_size():
            assert size(5) == 5
      `,
    });
    await project.json("run");
    const { survivors } = await project.json("survivors", "--all");
    const rulesOf = (text) => survivors.find(({ diff }) => diff.includes(text)).rules;
    expect(rulesOf("n - 1")).toEqual(["other-environment"]);
    expect(rulesOf("2 / 3")).toEqual(["logic", "returned", "unchecked-statement"]);
  });

  test("stored ranks are read without Python", async () => {
    const project = copy();
    project.python = "/no/such/python";
    expect((await project.json("survivors", "--all")).survivors).toEqual(all);
  });

  test("show names the reasons, the covering test and the file to extend", async () => {
    expect(await judged.json("show", idOf("weight >= 10"))).toMatchObject({
      rank: { tier: "material", rules: ["boundary", "returned", "unchecked-statement"] },
      coveredBy: ["tests/test_shop.py::test_fee"],
      testFile: "tests/test_shop.py",
      nearestTest: { runsMutant: true, imports: ["from shop import fee, refund"], line: 3 },
      similar: [idOf("weight > 11")],
    });
  });

  test("show quotes the test that comes nearest to an uncovered line, if Python is there", async () => {
    const id = idOf("half + 1");
    expect((await judged.mutsieve("show", id)).stdout).toMatch(
      /comes nearest:\n.*test_shop.py:6\n.*import.*\n\n {2}def test_refund/,
    );
    const project = copy();
    project.python = "/no/such/python";
    expect(await project.json("show", id)).toMatchObject({ testFile: "tests/test_shop.py" });
  });
});

describe("accept", () => {
  test("an entry leaves the score, survives other edits and expires with its line", async () => {
    const project = copy();
    const id = idOf("weight >= 10");
    const done = await project.json("accept", id, "--reason", "Scales round up");
    expect(done.score).toBeGreaterThan(done.scoreBefore);
    expect((await project.mutsieve("show", id)).stdout).toContain("because: Scales round up");

    project.edit("shop.py", '    log.info("Weighing")', "    weight = abs(weight)");
    expect((await project.json("run")).counts.accepted).toBe(1);
    expect((await project.json("survivors", "--accepted")).survivors).toMatchObject([
      { diff: expect.stringContaining("weight >= 10"), acceptedBecause: "Scales round up" },
    ]);

    project.edit("shop.py", "weight > 10", "weight > 12");
    expect((await project.json("run")).counts.accepted).toBe(0);
    expect((await project.json("survivors")).lapsed).toMatchObject([{ reason: "Scales round up" }]);
    expect((await project.json("accept", "--prune")).removed).toHaveLength(1);
    expect(project.read(ACCEPTED)).not.toContain("Scales");
  });

  test("--remove puts the survivor back", async () => {
    const project = copy();
    const { scoreBefore } = await project.json("accept", all[0].id, "--reason", "No");
    expect((await project.json("accept", all[0].id, "--remove")).score).toBe(scoreBefore);
  });

  test("a killed mutant, or one with no reason, is refused and nothing is written", async () => {
    const before = judged.snapshot();
    const killed = (await judged.mutants()).find(({ status }) => status === "Killed").id;
    const refusals = [
      [[all[0].id, killed, "--reason", "x"], /already detect/],
      [[all[0].id, "--reason", " "], /needs a reason/],
    ];
    for (const [args, cause] of refusals) {
      const { exitCode, stderr } = await judged.mutsieve("accept", ...args);
      expect([exitCode, stderr]).toEqual([2, expect.stringMatching(cause)]);
    }
    expect(judged.snapshot()).toEqual(before);
  });
});

describe("for an agent", () => {
  test("prioritize_survivors and show_mutant find the call that exposes a survivor", async () => {
    const { call } = await connect(copy());
    const { data } = await call("prioritize_survivors", { limit: 2, search_seconds: 60 });
    expect(data.prioritized).toHaveLength(2);
    expect(data.prioritized.filter(({ line }) => line === 8)).toMatchObject([
      {
        mutant_id: idOf("weight >= 10"),
        score: 98,
        reason: expect.stringMatching(/^`fee\((weight=)?10(\.0)?\)` returns 2, but 5/),
      },
    ]);

    const shown = await call("show_mutant", { mutation_id: idOf("> 11"), search_seconds: 60 });
    expect(shown.data.witness.outcome).toBe("found");
    expect(shown.text).toMatch(/assert .*fee\((weight=)?11(\.0)?\) == 5/);
  });

  test("show_mutant answers without a witness while another process holds the project", async () => {
    const project = copy();
    const { call } = await connect(project);
    const { data } = await withLock(project.root, {}, () =>
      call("show_mutant", { mutation_id: all[0].id, search_seconds: 1 }),
    );
    expect(data).toMatchObject({ id: all[0].id, searchProblem: expect.stringMatching(/Another/) });
  });

  test("tools that run code or write are not read-only, and accepting needs consent", async () => {
    const project = copy();
    const { client, call } = await connect(project);
    const tools = Object.fromEntries((await client.listTools()).tools.map((t) => [t.name, t]));
    for (const name of ["prioritize_survivors", "show_mutant", "accept_survivor"])
      expect(tools[name].annotations.readOnlyHint).toBe(false);
    expect(tools.accept_survivor.description).toMatch(/Only after the user has agreed/);

    await call("accept_survivor", { mutation_id: all[0].id, reason: "Agreed" });
    const { text } = await call("show_survivors", { accepted: true });
    expect(text).toContain("Accepted because: Agreed");
  });
});
