import { beforeAll, describe, expect, test } from "vitest";
import { Database } from "../../../src/store/sqlite.js";
import { connect } from "../../support/mcp.js";
import { Project } from "../../support/project.js";
import { answer, append, copyOf, places, SHOP } from "../../support/shop.js";

let judged: Project;
let first = {};

beforeAll(async () => {
  judged = new Project(SHOP);
  first = await answer(judged, "run", "--min-score", "90");
  await judged.json("report", "--output", judged.path("baseline.json"));
});

function withSettings(settings) {
  const project = copyOf(judged);
  append(project, "pyproject.toml", `[tool.mutsieve]\n${settings}\n`);
  return project;
}

describe("floors and limits", () => {
  test("a run below --min-score exits with 1 and lists the survivors by rank", () => {
    expect(first.exitCode).toBe(1);
    expect(first.counts).toMatchObject({ killed: 4, survived: 2, noCoverage: 2 });
    expect(places(first.gate.survivors)).toEqual(["src/shop/prices.py:2", "src/shop/prices.py:8"]);
    const ranks = first.gate.survivors.map(({ score }) => score);
    expect(ranks).toEqual(ranks.toSorted((a, b) => b - a));
  });

  test("a floor that looks like a fraction is pointed out, in a setting too", async () => {
    const { exitCode, stdout } = await withSettings("min_score = 0.8").mutsieve("gate");
    expect([exitCode, stdout]).toEqual([0, expect.stringContaining("read as 0.8%, not 80%")]);
  });

  test("each path has its own floor, and setting it leaves the results fresh", async () => {
    const floors = '"src/shop/fees.py" = 100, "*/prices.py" = 33.34';
    const result = await answer(withSettings(`min_score_by_path = { ${floors} }`), "gate");
    expect(result.exitCode).toBe(1);
    expect(result.checks.map(({ passed }) => passed)).toEqual([true, false]);
  });

  test("a flag overrides the setting, and --no-gate leaves the settings out", async () => {
    const project = withSettings("min_score = 99");
    expect(await answer(project, "run")).toMatchObject({ exitCode: 1, judged: 0 });
    expect((await answer(project, "run", "--min-score", "10")).gate.passed).toBe(true);
    expect((await project.json("run", "--no-gate")).gate).toBeUndefined();
  });

  test("material survivors are held to their limit", async () => {
    const over = await answer(judged, "gate", "--max-material-survivors", "3");
    expect(over.exitCode).toBe(1);
    expect(over.survivors.map(({ tier }) => tier)).toEqual(Array(4).fill("material"));
  });

  test("check_gate pages the survivors, and reads no baseline outside the project", async () => {
    const { call } = await connect(judged);
    const { data, text } = await call("check_gate", { min_score: 90, limit: 1 });
    expect(data).toMatchObject({ passed: false, totalSurvivors: 4, survivors: [{}] });
    expect(text).toContain("check_gate with offset=1");
    expect((await call("check_gate", { baseline: "baseline.json" })).data.passed).toBe(true);
    expect((await call("check_gate", { baseline: "../b.json" })).text).toContain("outside");
    expect((await call("run_mutmut", { options: "--min-score 90" })).data.gate.passed).toBe(false);
  });
});

describe("it never passes by accident", () => {
  async function refusal(project, ...args) {
    const { exitCode, error } = await answer(project, "gate", ...args);
    expect(exitCode).toBe(2);
    return error.message;
  }

  test.each([
    ["", /no rule/],
    ['min_score_by_path = { "src/shpo" = 0 }', /matches no source/],
    ["min_score = 0\nrefuse_new_acceptances = true", /only against a baseline/],
    ["fail_on_unchecked = true", /no rule/],
    ['baseline = "missing.json"', /does not exist/],
    ['baseline = "pyproject.toml"', /not valid JSON/],
    ['min_score = 0\npytest_args = ["-k", "fee"]', /stale: pyproject.toml/],
  ])("with the settings %j it exits with 2", async (settings, reason) => {
    expect(await refusal(withSettings(settings))).toMatch(reason);
  });

  test("an edited test makes the results stale", async () => {
    const project = copyOf(judged);
    project.edit("tests/test_shop.py", "== 6", "> 0");
    expect(await refusal(project, "--min-score", "0")).toContain("stale: tests/test_shop.py");
  });

  test("a mutant without a verdict makes the run incomplete", async () => {
    const project = copyOf(judged);
    const database = new Database(project.path(".mutsieve/results.db"));
    database.exec("DELETE FROM verdicts WHERE status = 'survived'");
    database.close();
    expect(await refusal(project, "--min-score", "0")).toContain("2 of 8 mutants");
  });

  test("a source file that is new to `rerun` makes the run incomplete", async () => {
    const project = copyOf(judged);
    project.write({ "src/shop/tax.py": "def tax(total):\n    return total / 5\n" });
    await project.json("rerun", "discount__mutmut_1");
    expect(await refusal(project, "--min-score", "0")).toContain("lacks src/shop/tax.py");
  });

  test("a scope with no mutants is refused", async () => {
    const args = ["src/shop/__init__.py", "--min-score", "0"];
    const { exitCode, error } = await answer(copyOf(judged), "run", ...args);
    expect([exitCode, error.message]).toEqual([2, expect.stringContaining("no mutants")]);
  });
});

test("a test that only reads the source is named, and the advice leaves it out", async () => {
  const project = copyOf(judged, { withResults: false });
  project.write({
    "tests/test_text.py": `
      from pathlib import Path

      def test_text():
          assert Path("src/shop/prices.py").read_text() == ${JSON.stringify(project.read("src/shop/prices.py"))}
    `,
  });
  const { score, gate, warnings } = await project.json("run", "--min-score", "100");
  expect([score, gate.warnings]).toEqual([100, warnings]);
  const [, argument] = /add (".*") to pytest_args/.exec(warnings[0]);
  append(project, "pyproject.toml", `[tool.mutsieve]\npytest_args = [${argument}]\n`);
  const without = await project.json("run");
  expect([without.score, without.warnings]).toEqual([50, undefined]);
});

describe("a baseline", () => {
  test("only new survivors fail: not moved code, but a copy of it and a lost kill", async () => {
    const project = copyOf(judged);
    const bulk = "def is_bulk(count):\n    return count > 9\n";
    project.edit("src/shop/prices.py", bulk, "");
    project.edit("src/shop/prices.py", "    if total", "    total = total\n    if total");
    project.write({ "src/shop/sizes.py": `${bulk}\n\n${bulk.replace("is_bulk", "is_big")}` });
    project.edit("tests/test_shop.py", "fee(3) == 6", "fee(3) > 2");
    const { exitCode, gate } = await answer(project, "run", "--baseline", "baseline.json");
    expect(exitCode).toBe(1);
    expect(places(gate.survivors)).toEqual(["src/shop/fees.py:2", "src/shop/sizes.py:6"]);
    expect(places(gate.survivors.filter((s) => s.wasDetected))).toEqual(["src/shop/fees.py:2"]);
  });

  test("new acceptances are listed, and a setting refuses them", async () => {
    const project = withSettings('baseline = "baseline.json"');
    await project.json("accept", "is_bulk__mutmut_1", "--reason", "Counts are even");
    const listed = await project.json("gate");
    expect(listed.newAcceptances).toMatchObject([{ reason: "Counts are even" }]);
    append(project, "pyproject.toml", "refuse_new_acceptances = true\n");
    expect((await project.mutsieve("gate")).exitCode).toBe(1);
    await project.json("report", "--output", project.path("baseline.json"));
    expect((await project.json("gate")).newAcceptances).toEqual([]);
  });

  test("one from another mutmut is flagged, and one from a newer mutsieve is refused", async () => {
    const project = withSettings('baseline = "baseline.json"');
    project.edit("baseline.json", `"mutmut":"${first.mutmutVersion}"`, '"mutmut":"3.3.1"');
    expect((await project.json("gate")).warnings).toEqual([expect.stringContaining("3.3.1")]);
    project.edit("baseline.json", '"format":1', '"format":2');
    expect((await answer(project, "gate")).error.fix).toBe("Upgrade mutsieve.");
  });
});

test("results restored into another folder are reused, and the history has both runs", async () => {
  const project = copyOf(judged);
  const before = (await project.json("results", "--history")).history.length;
  expect((await project.json("run", "shop.fees")).judged).toBe(0);
  const { history } = await project.json("results", "--history");
  expect(history).toHaveLength(before + 1);
  expect([history[0], history.at(-1)]).toMatchObject([
    { score: 50, scope: "the whole project" },
    { score: 100, scope: "shop.fees" },
  ]);
  expect((await project.mutsieve("results", "--history")).stdout).toMatch(/100\.0% +2 +0 +shop/);
});
