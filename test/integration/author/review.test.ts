import { expect, test } from "vitest";
import { gemini, play } from "../../support/gemini.js";
import { connect } from "../../support/mcp.js";
import { Project } from "../../support/project.js";
import { SHIPPING, SHOP } from "./support.js";

const ANALYSIS = {
  summary: "Only light parcels are tested.",
  recommendations: [{ function: "cost", test: "cost(3) is 9." }],
};

test("a review needs no key, gains an analysis with one, and survives a failure of the model", async () => {
  const server = await gemini(ANALYSIS, play.badKey());
  const files = { ...SHOP, "shop/other.py": "def one():\n    return 1\n" };
  const project = new Project(files, { env: server.envWithoutKey });
  const plain = await project.json("review", "shop/shipping.py");
  expect(server.requests).toEqual([]);
  expect(plain.score).toBe((await project.json("results")).score);
  expect(plain.functions.map(({ name }) => name).sort()).toEqual(["cost", "mean"]);
  expect(new Set(plain.gaps.map(({ file }) => file))).toEqual(new Set(["shop/shipping.py"]));
  expect(plain.gaps[0]).toMatchObject({
    tier: "material",
    whatToTest: expect.stringMatching(/cost|mean/),
  });

  const { call } = await connect(project, server.env);
  const { data, text } = await call("mutation_testing_tool", {
    file_path: "shop/shipping.py",
    limit: 1,
  });
  expect(data).toMatchObject({ score: plain.score, analysis: ANALYSIS, gaps: { length: 1 } });
  expect(text).toMatch(/^Score .*To test: .*1\. cost: cost\(3\) is 9/s);
  expect(server.requests[0].prompt).toContain("+ if kilos < 1:");

  project.env = server.env;
  const { exitCode, stdout } = await project.mutsieve("review", "shop/shipping.py");
  expect(stdout).toMatch(/^Score .*No analysis. Gemini refused the API key/s);
  expect(exitCode).toBe(4);
});

test("with no tests, a review lists the mutants and where to start", async () => {
  const project = new Project({ "shipping.py": SHIPPING });
  const result = await project.json("review", "shipping.py", "--limit", "3");
  expect(result).toMatchObject({
    hasTests: false,
    score: null,
    functions: [{ name: "cost" }, { name: "mean" }],
  });
  expect(result.mutants.map(({ line }) => line)).toEqual([3, 4, 5]);
  expect(result.counts.total).toBe(result.functions[0].mutants + result.functions[1].mutants);
});

test("a test file is not reviewed", async () => {
  const { exitCode, stderr } = await new Project(SHOP).mutsieve("review", "tests/test_shipping.py");
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining("not one of the source files")]);
});
