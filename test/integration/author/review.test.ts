import { expect, test } from "vitest";
import { gemini, play } from "../../support/gemini.js";
import { connect } from "../../support/mcp.js";
import { Project } from "../../support/project.js";
import { SHIPPING, SHOP } from "./support.js";

const NO_SEARCH = { "pyproject.toml": "[tool.mutsieve]\nwitness_search = false\n" };
const advice = (body) => ({ tests: [{ mutant: "M1", code: `def test_it():\n    ${body}\n` }] });
const THOROUGH = `assert [cost(1), cost(1.5), cost(3), mean([1, 3])] == [5, 6, 9, 2]
    with pytest.raises(ValueError): cost(0)`;

test("a review needs no model, gains proven tests with one, and survives its failure", async () => {
  const server = await gemini(advice("assert cost(0.25) == 5"), advice(THOROUGH), play.badKey());
  const files = {
    ...SHOP,
    ...NO_SEARCH,
    // `kilos < 1` is equivalent, and the first gap must be one that a test can kill.
    "shop/shipping.py": SHIPPING.replace("kilos <= 1:", "kilos <= 1:  # pragma: no mutate"),
    "shop/other.py": "def one():\n    return 1\n",
  };
  const project = new Project(files, { env: server.envWithoutKey });
  const plain = await project.json("review", "shop/shipping.py");
  expect(server.requests).toEqual([]);
  expect(await project.json("results")).toMatchObject({ score: plain.score, operators: "all" });
  expect(plain.functions.map(({ name }) => name).sort()).toEqual(["cost", "mean"]);
  expect(new Set(plain.gaps.map(({ file }) => file))).toEqual(new Set(["shop/shipping.py"]));
  expect(plain.gaps[0]).toMatchObject({
    tier: "material",
    whatToTest: expect.stringMatching(/^Call (cost|mean) so that `.*Start from tests.*light/),
  });

  const { call } = await connect(project, server.env);
  const { data, text } = await call("mutation_testing_tool", {
    file_path: "shop/shipping.py",
    limit: 1,
  });
  expect(data).toMatchObject({ score: plain.score, gaps: { length: 1 } });
  expect(data.analysis.recommendations).toMatchObject([
    { mutant: data.gaps[0].id, test: expect.stringContaining("cost(1.5)") },
  ]);
  expect(text).toMatch(/^Score .*This test, by the model, kills it:.*cost\(1.5\)/s);
  expect(server.requests[1].prompt).toContain("It passes on the mutant too.");

  project.env = server.env;
  const { exitCode, stdout } = await project.mutsieve("review", "shop/shipping.py");
  expect(stdout).toMatch(/^Score .*is incomplete. Gemini refused the API key/s);
  expect(exitCode).toBe(4);
});

test("the model's bugs for a concern are judged, and one that is missed gets a proven test", async () => {
  const bug = (old, written) => ({ function: "cost", old, new: written, name: `it is ${written}` });
  const bugs = [
    bug("return 5", "return 4"),
    bug("if kilos <= 0:", "if False:"),
    bug("if kilos <= 0:", "if False:"),
    bug("if kilos <= 1:", "if kilos<=1:  # wrong"),
    bug("if kilos <= 1:", "if kilos <="),
    bug("return price", "return 0"),
  ];
  const server = await gemini({ bugs }, advice("with pytest.raises(ValueError): cost(0)"));
  const project = new Project({ ...SHOP, ...NO_SEARCH }, { env: server.envWithoutKey });
  const refusal = await project.mutsieve("review", "shop/shipping.py", "--concern", "weights");
  expect([refusal.exitCode, refusal.stderr]).toEqual([2, expect.stringContaining("needs a model")]);

  const { call } = await connect(project, server.env);
  const { data, text } = await call("mutation_testing_tool", {
    file_path: "shop/shipping.py",
    concern: "impossible weights",
  });
  expect(server.requests[0].prompt).toContain("impossible weights");
  expect(data.bugs.judged).toMatchObject([
    { status: "killed", killedBy: "tests/test_shipping.py::test_light_parcel", line: 6 },
    { status: "survived", mutant: { file: "shop/shipping.py", new: "if False:" } },
  ]);
  expect(data.bugs.refused.join("\n")).toMatch(/changes nothing.*\n.*With this.*\n.*does not hold/);
  expect(text).toMatch(/miss 1 of 2 bugs.*\+ if False:\s+This test, by the model.*cost\(0\)/s);
  expect((await project.json("results")).counts).toEqual(data.counts);
});

test("with no tests, a review lists the mutants and where to start", async () => {
  const project = new Project({ "shipping.py": `${SHIPPING}MOST = 3\n` });
  const result = await project.json("review", "shipping.py", "--limit", "3");
  expect(result).toMatchObject({
    hasTests: false,
    score: null,
    functions: [{ name: "cost" }, { name: "mean" }, { name: "", mutants: 1 }],
  });
  expect(result.mutants.map(({ line }) => line)).toEqual([3, 4, 5]);
  expect(result.counts.total).toBe(result.functions[0].mutants + result.functions[1].mutants + 1);
});

test("a test file is not reviewed", async () => {
  const { exitCode, stderr } = await new Project(SHOP).mutsieve("review", "tests/test_shipping.py");
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining("not one of the source files")]);
});
