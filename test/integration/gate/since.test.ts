import { mkdirSync, renameSync } from "node:fs";
import { beforeAll, expect, test } from "vitest";
import { connect } from "../../support/mcp.js";
import { Project } from "../../support/project.js";
import {
  answer,
  append,
  commitAll,
  copyOf,
  git,
  places,
  SHOP,
  startRepository,
} from "../../support/shop.js";

const SINCE = ["--since", "main"];
const TAX = "\n\ndef tax(total):\n    return total + 5\n";
let main: Project;

beforeAll(async () => {
  main = new Project(SHOP);
  await main.json("run");
  await main.json("report", "--output", main.path("baseline.json"));
  startRepository(main.root);
});

test("a poorly tested function fails on exactly its lines, and passes once tested", async () => {
  const project = copyOf(main, { withResults: false });
  const gate = [...SINCE, "--baseline", "baseline.json"];
  append(project, "src/shop/prices.py", TAX);
  project.edit("tests/test_shop.py", "import discount", "import discount, tax");
  append(project, "tests/test_shop.py", "\n\ndef test_tax():\n    assert tax(10) > 0\n");
  commitAll(project.root);
  const poor = await answer(project, "run", ...gate);
  expect(poor).toMatchObject({ exitCode: 1, judged: 2, scope: "the changes since main" });
  expect(places(poor.gate.survivors)).toEqual(["src/shop/prices.py:12"]);
  const { stdout } = await project.mutsieve("report", "--format", "github");
  expect(stdout.match(/file=.*?,line=\d+/g)).toEqual(["file=src/shop/prices.py,line=12"]);

  project.edit("tests/test_shop.py", "tax(10) > 0", "tax(10) == 15");
  expect(await answer(project, "run", ...gate)).toMatchObject({ exitCode: 0, score: 100 });
});

test("a change to a comment passes, says so, and runs no test", async () => {
  const files = { "src/shop/fees.py": "def fee(weight):\n    # Double.\n    return weight * 2\n" };
  const project = copyOf(main, { withResults: false });
  project.write({ ...files, "tests/test_broken.py": "def test_broken():\n    assert False\n" });
  const { exitCode, stdout } = await project.mutsieve("run", ...SINCE, "--min-score", "100");
  expect([exitCode, stdout]).toEqual([0, expect.stringContaining("nothing to mutate")]);
  expect((await project.json("gate", "--min-score", "100")).score).toBeNull();
  append(project, "src/shop/fees.py", TAX);
  expect((await answer(project, "gate", "--min-score", "100")).error.message).toContain("stale");
});

test("a run with nothing to mutate does not vouch for the stored verdicts", async () => {
  const project = copyOf(main);
  append(project, "tests/test_shop.py", "\n\ndef test_new():\n    assert discount(100) == 0\n");
  expect((await project.json("run", ...SINCE)).counts.total).toBe(0);
  expect((await project.json("results")).changedFiles).toEqual(["tests/test_shop.py"]);
});

test("a changed file that cannot be parsed is not taken for nothing to mutate", async () => {
  const project = copyOf(main);
  project.write({ "src/shop/tax.py": "def tax(:\n" });
  const { exitCode, error } = await answer(project, "run", ...SINCE, "--min-score", "0");
  expect([exitCode, error.message]).toEqual([2, expect.stringContaining("src/shop/tax.py")]);
});

test("a weakened test brings back the stored kills that it made, on a second run too", async () => {
  const project = copyOf(main);
  project.edit("tests/test_shop.py", "fee(3) == 6", "fee(3) > 2");
  for (const judged of [2, 0]) {
    const result = await answer(project, "run", ...SINCE, "--min-score", "100");
    expect(result).toMatchObject({ exitCode: 1, judged, counts: { total: 2, survived: 1 } });
  }
});

test("with results of only an earlier push, a removed assertion is found at the merge base", async () => {
  const project = copyOf(main, { withResults: false });
  append(project, "src/shop/fees.py", TAX);
  project.edit("tests/test_shop.py", "import fee", "import fee, tax");
  append(project, "tests/test_shop.py", "\n\ndef test_tax():\n    assert tax(10) == 15\n");
  const gate = [...SINCE, "--refuse-lost-kills", "--max-timeouts", "0"];
  await project.json("run", ...gate);
  project.edit("tests/test_shop.py", "    assert discount(5) == 0\n", "");
  const before = project.snapshot();
  const { exitCode, gate: result } = await answer(project, "run", ...gate);
  expect([exitCode, result.unchecked, project.snapshot()]).toEqual([1, [], before]);
  expect(result.checks).toMatchObject([{ rule: "max_timeouts", passed: true }, { passed: false }]);
  expect(result.survivors).toMatchObject([
    { file: "src/shop/prices.py", line: 4, wasDetected: true },
  ]);
});

test("a baseline shows the kills of a removed test, even in a renamed file", async () => {
  const project = copyOf(main, { withResults: false });
  renameSync(project.path("src/shop/fees.py"), project.path("src/shop/costs.py"));
  project.edit("tests/test_shop.py", "shop.fees", "shop.costs");
  project.edit("tests/test_shop.py", "def test_fee():\n    assert fee(3) == 6\n", "");
  const { gate } = await answer(project, "run", ...SINCE, "--baseline", "baseline.json");
  expect(gate.counts).toMatchObject({ total: 2, noCoverage: 2 });
  expect(gate.survivors).toMatchObject(
    Array(2).fill({ file: "src/shop/costs.py", wasDetected: true }),
  );
});

test("every result names a changed line that nothing checked, and a flag makes it fail", async () => {
  const project = copyOf(main, { withResults: false });
  append(project, "src/shop/fees.py", "LIMIT = 5\n");
  const named = expect.stringMatching(/src\/shop\/fees\.py:3.*outside any function/);
  expect(await project.mutsieve("run", ...SINCE, "--min-score", "100")).toMatchObject({
    exitCode: 0,
    stdout: named,
  });
  for (const format of ["markdown", "github"])
    expect((await project.mutsieve("report", "--format", format)).stdout).toEqual(named);
  const unchecked = [{ file: "src/shop/fees.py", line: 3, endLine: 3, kind: "moduleLevel" }];
  expect((await project.json("report")).mutsieve).toMatchObject({ unchecked });
  expect(await answer(project, "gate", "--fail-on-unchecked")).toMatchObject({
    exitCode: 1,
    unchecked,
  });
  const { call } = await connect(project);
  expect(await call("check_gate", { fail_on_unchecked: true })).toMatchObject({
    data: { passed: false, unchecked },
    text: named,
  });
  expect((await answer(project, "run", "--fail-on-unchecked")).error.message).toContain(
    "no --since",
  );
});

test("mutate_only_covered_lines does not excuse a new function that has no test", async () => {
  const project = copyOf(main, { withResults: false });
  append(project, "pyproject.toml", "[tool.mutmut]\nmutate_only_covered_lines = true\n");
  append(project, "src/shop/fees.py", TAX);
  const rules = [
    "--min-score",
    "1",
    "--max-material-survivors",
    "0",
    "--baseline",
    "baseline.json",
  ];
  const { gate } = await answer(project, "run", ...SINCE, ...rules);
  expect(gate.checks.map(({ passed }) => passed)).toEqual([false, false, false]);
  expect([places(gate.survivors), gate.totalSurvivors]).toEqual([["src/shop/fees.py:6"], 2]);
});

test("a project in a subfolder is annotated by its path in the repository", async () => {
  const repository = new Project();
  mkdirSync(repository.path("services"));
  const project = new Project(SHOP);
  renameSync(project.root, repository.path("services/shop"));
  project.root = repository.path("services/shop");
  startRepository(repository.root);
  project.write({ "src/shop/tax.py": TAX });
  expect((await project.json("run", ...SINCE)).files).toMatchObject([{ file: "src/shop/tax.py" }]);
  for (const format of ["github", "sarif"]) {
    const { stdout } = await project.mutsieve("report", "--format", format);
    expect(stdout).toContain("services/shop/src/shop/tax.py");
  }
});

test("a shallow clone is told how to fetch the rest, and that advice works", async () => {
  const origin = copyOf(main, { withResults: false });
  commitAll(origin.root);
  const clone = new Project();
  git(clone.root, "clone", "--quiet", "--depth=1", `file://${origin.root}`, ".");
  const { exitCode, error } = await answer(clone, "run", "--since", "origin/main");
  expect([exitCode, error.fix]).toEqual([2, expect.stringContaining("fetch-depth: 0")]);
  git(clone.root, .../git (fetch.*)/.exec(error.fix)[1].replaceAll("'", "").split(" "));
  expect((await clone.json("run", "--since", "origin/main")).counts.total).toBe(0);
});
