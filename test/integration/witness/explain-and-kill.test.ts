import { execa } from "execa";
import { beforeAll, describe, expect, test } from "vitest";
import { connect } from "../../support/mcp.js";
import { Project, python } from "../../support/project.js";

let project: Project;
let explained: { id: string; function: string; diff: string; witness }[];

/** The one survivor in a function whose changed line holds some text. */
function survivor(name, changed) {
  const matches = explained.filter(
    (each) => each.function === name && each.diff.split("\n+").at(-1).includes(changed),
  );
  expect(matches).toHaveLength(1);
  return matches[0];
}
const witness = (name, changed) => survivor(name, changed).witness;

beforeAll(async () => {
  project = Project.fromFixture("witnesses");
  // Two mutants of `countdown` fill the memory, which takes seconds under the default limit.
  project.edit("pyproject.toml", "[tool.", "[tool.mutsieve]\nmemory_limit_mb = 300\n\n[tool.");
  await project.json("run");
  explained = (await project.json("explain", "--all")).mutants;
});

describe("explain", () => {
  test("a moved boundary is shown at the boundary", () => {
    expect(witness("fee", "weight > 10").description).toBe(
      "`fee(10)` returns 5, but 2 with this mutant.",
    );
  });

  test("a test that makes the call and does not look is named, with what it should assert", () => {
    expect(witness("quote", "- 1").existingTest).toEqual({
      id: "tests/test_depot.py::test_quote",
      shouldAssert: "assert asyncio.run(quote(3)) == 3",
    });
  });

  test("an equivalent mutant has no witness, and that is not called proof", () => {
    expect(witness("label", "cast(None")).toMatchObject({
      outcome: "none",
      description: expect.stringContaining("does not prove"),
    });
  });

  test("closures and functions that no test calls are searched", () => {
    expect(witness("scaler", "value / factor").example.body).toContain("scaler(");
    expect(witness("share", "total * parts").example.body).toContain("share(");
  });

  test("a function that starts a process is not runnable, and its result says so", () => {
    const inFunction = explained.filter((each) => each.function === "status");
    expect(inFunction.length).toBeGreaterThan(0);
    for (const each of inFunction)
      expect(each.witness.description).toContain("Not runnable here: the sandbox refuses");
  });

  test("a killed mutant is refused by name", async () => {
    const { id } = (await project.mutants()).find(({ status }) => status === "Killed");
    const { exitCode, stderr } = await project.mutsieve("explain", id);
    expect(exitCode).toBe(2);
    expect(stderr).toContain("is not a survivor");
  });
});

describe("kill", () => {
  test("a dry run over MCP returns the test and writes nothing", async () => {
    const before = project.snapshot();
    const { call } = await connect(project);
    const { id } = survivor("fee", "weight > 10");
    const { data, text } = await call("kill_survivors", { mutation_ids: [id], dry_run: true });
    expect(data).toMatchObject({ written: false, killed: [id] });
    expect(data.files[0].text).toContain("from depot.fees import fee\n");
    expect(text).toContain("assert fee(10) == 5");
    expect(text).toContain("Read them");
    expect(project.snapshot()).toEqual(before);
  });

  test("every witnessed survivor dies, in new files that plain pytest passes", async () => {
    project.write({ "tests/test_depot_mutants.py": "# Mine.\n" });
    const before = project.snapshot();
    const result = await project.json("kill", "--all");
    const found = explained.filter((each) => each.witness.outcome === "found");
    expect(result.killed).toEqual(expect.arrayContaining(found.map(({ id }) => id)));
    expect(result.killed).not.toContain(survivor("label", "cast(None").id);
    expect(result.killed).not.toContain(survivor("fee", "XXthe parcel").id);
    expect(result.files.flatMap(({ tests }) => tests).length).toBeLessThan(found.length);
    expect(result.files.map(({ path }) => path)).toContain("tests/test_depot_mutants_2.py");
    expect(project.snapshot()).toMatchObject(before);
    expect((await project.pytest()).exitCode).toBe(0);
    const ruff = (...args) =>
      execa(
        python("lint"),
        ["-m", "ruff", ...args, "--no-cache", ...result.files.map(({ path }) => path)],
        { cwd: project.root },
      );
    await ruff("format", "--check");
    await ruff("check", "--select=F,I");
    expect(result.score).toBeGreaterThan(result.scoreBefore);
    expect((await project.json("results")).score).toBe(result.score);

    project.edit("src/depot/fees.py", "weight >= 10", "weight > 10");
    expect((await project.pytest()).stdout).toMatch(/FAILED tests\/test_depot_mutants_2\.py/);
  });

  test("code that changed since the run is refused", async () => {
    project.edit("src/depot/fees.py", "total / parts", "total // parts");
    const { exitCode, stderr } = await project.mutsieve("kill");
    expect(exitCode).toBe(2);
    expect(stderr).toContain("changed since the last run: src/depot/fees.py");
  });
});
