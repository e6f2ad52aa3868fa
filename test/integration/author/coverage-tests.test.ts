import { expect, test } from "vitest";
import { gemini, play } from "../../support/gemini.js";
import { connect } from "../../support/mcp.js";
import { Project, python } from "../../support/project.js";
import { proposal, SHOP, shopTest } from "./support.js";

test("rounds go on while coverage rises, and only tests that add some are kept", async () => {
  const server = await gemini(
    {
      tests: [
        shopTest("cost", "test_heavy", "assert cost(3) == 9"),
        shopTest("cost", "test_heavier", "assert cost(4) == 11"),
      ],
    },
    { tests: [shopTest("cost", "test_zero", "with pytest.raises(ValueError): cost(0)")] },
    { tests: [shopTest("cost", "test_light_again", "assert cost(1) == 5")] },
  );
  const files = {
    ...SHOP,
    "pytest.ini": "[pytest]\naddopts = --cov=shop -n 2\ntestpaths = tests\n",
  };
  const project = new Project(files, { python: python("plugins") });
  const { call } = await connect(project, server.env);
  const { data, text } = await call("generate_coverage_tests_tool", {
    file_path: "shop/shipping.py",
  });
  expect(text).toMatch(
    /mean: 12.*Wrote 2 passing tests to tests\/test_shipping_coverage.py.*58.3% -> 91.6%/s,
  );
  expect(data.kept.map(({ name }) => name)).toEqual(["test_heavy", "test_zero"]);
  expect(data.rejected.map(({ reason }) => reason)).toEqual(
    Array(2).fill("It passes, but adds no coverage."),
  );
  expect(data.rounds).toBe(3);
  const asked = server.requests.map(({ prompt }) => prompt.match(/(?<=^ +)\w+(?= .*# MISSED$)/gm));
  expect(asked).toEqual([["raise", "return", "return"], ["raise", "return"], ["return"]]);

  const covered = await call("generate_coverage_tests_tool", {
    file_path: "shop/shipping.py",
    function_names: "cost",
  });
  expect(covered.text).toContain("already cover");
  expect(server.requests).toHaveLength(3);
});

test("a missed branch is asked for in the project's own style, beside a test that already fails", async () => {
  const code = `
    import unittest
    from limits import clamp
    class TestLimits(unittest.TestCase):
        def test_small(self):
            self.assertEqual(clamp(1), 1)
  `;
  const server = await gemini({ tests: [proposal("clamp", code)] });
  const files = {
    "limits.py": "def clamp(n):\n    if n > 9:\n        n = 9\n    return n\n",
    "checks/limits_test.py": code.replace("clamp(1), 1", "clamp(10), 10"),
  };
  const result = await new Project(files, { env: server.env }).json("coverage-tests", "limits.py");
  expect(server.requests[0].prompt).toMatch(
    /if n > 9: {2}# MISSED: going from here straight to `return n`.*Use unittest/s,
  );
  expect(result).toMatchObject({
    testFile: "checks/limits_coverage_test.py",
    coverage: { before: { branches: { covered: 1 } }, after: { percent: 100 } },
    failingTests: ["checks/limits_test.py::TestLimits::test_small"],
    rounds: 1,
  });
});

test("over MCP a blocked prompt is an error, and a file outside the project is refused", async () => {
  const server = await gemini(play.blockedPrompt());
  const { call } = await connect(new Project(SHOP), server.env);
  const outside = new Project(SHOP).path("shop/shipping.py");
  for (const tool of [
    "generate_unit_tests_tool",
    "generate_coverage_tests_tool",
    "mutation_testing_tool",
  ])
    expect((await call(tool, { file_path: outside })).text).toContain("outside the project");
  const blocked = await call("generate_unit_tests_tool", { file_path: "shop/shipping.py" });
  expect(blocked).toMatchObject({
    isError: true,
    text: expect.stringContaining("blocked the prompt"),
  });
});
