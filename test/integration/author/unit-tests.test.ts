import { existsSync } from "node:fs";
import { execa, execaSync } from "execa";
import { beforeAll, describe, expect, test } from "vitest";
import type { UnitTestsResult } from "../../../src/operations/unit-tests.js";
import { gemini, KEY, play, startGemini } from "../../support/gemini.js";
import { COMMAND, Project, python, scratchFolder } from "../../support/project.js";
import { labelOf, proposal, SHIPPING, SHOP, shopTest } from "./support.js";

const names = (tests) => tests.map(({ name }) => name);
const HEAVY = shopTest("cost", "test_heavy", "assert cost(3) == 9");

describe("a reply with good, wrong, malformed, empty and flaky tests", () => {
  let project: Project;
  let server: Awaited<ReturnType<typeof startGemini>>;
  let result: UnitTestsResult;
  let before: object;
  const reasonFor = (name) => result.rejected.find((each) => each.name === name)?.reason;

  beforeAll(async () => {
    const tests = [
      HEAVY,
      shopTest("cost", "test_heavy", "assert cost(2) == 7"),
      shopTest("cost", "test_zero", "with pytest.raises(ValueError): cost(0)"),
      shopTest("cost", "test_miscalculated", "assert cost(4) == 12"),
      shopTest("cost", "test_unclosed", "assert cost(1 == 5"),
      shopTest("cost", "test_only_calls", "cost(2); assert True"),
      shopTest("cost", "test_tautology", "assert cost(2) == cost(2)"),
      shopTest("cost", "test_swallowed", "try: assert cost(2) == 7\n    except Exception: pass"),
      shopTest("cost", "test_program", "import os; assert cost(1) == 5 + os.system('true')"),
      shopTest("cost", "test_never_calls", "assert callable(cost)"),
      shopTest(
        "cost",
        "test_no_key",
        "import os; assert cost(1) == 5 and 'stand-in' not in str(os.environ)",
      ),
      shopTest(
        "mean",
        "test_flaky",
        "import os; assert mean([int(os.environ['PYTHONHASHSEED'])]) < 2",
      ),
      shopTest("mean", "test_mean_of_none", "assert mean([]) == 0"),
      proposal(
        "mean",
        "from shop.shipping import average\ndef test_invented():\n    assert average([1]) == 1",
      ),
    ];
    const repairs = (request) => ({
      repairs: [
        {
          test: labelOf(request, "test_miscalculated"),
          code: shopTest("", "test_four", "assert cost(4) == 11").code,
        },
        {
          test: labelOf(request, "test_unclosed"),
          code: shopTest("", "test_one", "assert cost(1) == 5").code,
        },
        { test: labelOf(request, "test_mean_of_none"), bug: "It divides by zero." },
      ],
    });
    const fenced = `\`\`\`json\n{tests: ${JSON.stringify(tests)},}\n\`\`\``;
    server = await startGemini(play.rateLimited(), fenced, repairs);
    project = new Project(SHOP, { env: server.env });
    before = project.snapshot();
    result = await project.json("unit-tests", "shop/shipping.py");
    project.env = {};
    return server.close;
  });

  test("only tests that pass are written, to a new file that plain pytest passes", async () => {
    expect(names(result.kept)).toEqual([
      "test_heavy",
      "test_heavy_2",
      "test_zero",
      "test_no_key",
      "test_four",
      "test_one",
    ]);
    expect(result.testFile).toBe("tests/test_shipping_2.py");
    expect(project.snapshot()).toEqual({ ...before, [result.testFile]: expect.any(String) });
    expect(project.read(result.testFile)).toMatch(
      /^import pytest\n\nfrom shop.shipping import cost\n\n\ndef test_heavy\(/,
    );
    expect((await project.pytest()).stdout).toContain("7 passed");
  });

  test("the model is given the code, the project's style, and each failure's real output", () => {
    expect(server.requests[1].prompt).toMatch(
      /test_light_parcel.*`shop.shipping`.*return sum.*each of `cost`, `mean`/s,
    );
    expect(server.requests[2].prompt).toMatch(/assert 11 == 12.*syntax error on line 4/s);
    expect(result.usage).toMatchObject({ requests: 3, inputTokens: 200, outputTokens: 50 });
  });

  test("a test that exposes the code is a possible bug, with its output", () => {
    expect(result.possibleBugs).toMatchObject([
      {
        name: "test_mean_of_none",
        explanation: "It divides by zero.",
        output: expect.stringMatching(/\nshop\/shipping.py:12.*ZeroDivisionError/s),
      },
    ]);
  });

  test("each test that proves nothing is rejected for its own reason", () => {
    for (const name of ["test_only_calls", "test_tautology", "test_swallowed"])
      expect(reasonFor(name), name).toContain("asserts nothing");
    expect(reasonFor("test_program")).toMatch(/to start a program.*--allow-network/);
    expect(reasonFor("test_never_calls")).toContain("runs no line");
    expect(reasonFor("test_flaky")).toContain("flaky");
    expect(reasonFor("test_invented")).toContain("ImportError");
  });

  test("coverage and the mutation score are those of the file that was written", async () => {
    expect(result.coverage.before).toMatchObject({
      lines: { covered: 5, total: 8 },
      branches: { covered: 2, total: 4 },
    });
    expect(result.coverage.after).toMatchObject({
      lines: { covered: 7 },
      branches: { covered: 4 },
    });
    expect(result.missed).toEqual([{ function: "mean", lines: [12], branches: [] }]);
    expect(result.mutation.counts.killed).toBeGreaterThan(5);
    expect(result.mutation.score).toBe((await project.json("results")).score);
  });

  test("the key is in neither the store nor the cache", async () => {
    const found = await execa("grep", ["-rl", KEY, project.root, process.env.MUTSIEVE_CACHE_DIR], {
      reject: false,
    });
    expect(found.stdout).toBe("");
  });
});

test("tests that hang, exit, write outside or break another test are dropped, and the rest kept", async () => {
  const server = await gemini();
  const files = {
    ...SHOP,
    "tests/test_zones.py": "import shop\ndef test_clean():\n    assert not hasattr(shop, 'zone')\n",
    "pyproject.toml": "[tool.mutsieve]\ntimeout_constant = 0.5\n",
  };
  const project = new Project(files, { env: server.env });
  const stray = project.path("stray.txt");
  const tests = [
    shopTest("cost", "test_hangs", "assert all(cost(1) for _ in iter(int, 1))"),
    shopTest("cost", "test_exits", "import os; assert cost(1) == 5; os._exit(0)"),
    shopTest("cost", "test_pollutes", "import shop; shop.zone = 1; assert cost(1) == 5"),
    HEAVY,
    shopTest(
      "cost",
      "test_strays",
      `with pytest.raises(OSError): open(${JSON.stringify(stray)}, "w" * cost(1).__bool__())`,
    ),
  ];
  server.add({ tests }, { repairs: [] });
  const result = await project.json("unit-tests", "shop/shipping.py", "--no-mutation");
  expect(names(result.kept)).toEqual(["test_heavy"]);
  expect(result.possibleBugs).toMatchObject([
    { name: "test_hangs", output: "It ran past its time limit." },
    { name: "test_exits" },
  ]);
  expect(result.rejected).toMatchObject([
    { name: "test_strays", reason: expect.stringContaining("write guard") },
    { name: "test_pollutes", reason: expect.stringContaining("test_zones.py::test_clean fail") },
  ]);
  expect(existsSync(stray)).toBe(false);
});

test("with nothing passing, nothing is written and the command says so", async () => {
  const tests = [shopTest("cost", "test_wrong", "assert cost(1) == 13")];
  const server = await gemini({ tests }, { repairs: [] });
  const project = new Project(SHOP, { env: server.env });
  const before = project.snapshot();
  const { exitCode, stdout } = await project.mutsieve("unit-tests", "shop/shipping.py");
  expect(stdout).toMatch(/Possible bug in cost.*assert 5 == 13.*nothing was written/s);
  expect([exitCode, server.requests.length]).toEqual([1, 2]);
  expect(project.snapshot()).toEqual(before);
});

test("a cut-off reply is asked for in halves, and a spent quota keeps what was verified", async () => {
  const server = await gemini(play.cutOff(), { tests: [HEAVY] }, play.dailyQuota());
  const project = new Project(
    { "src/shop/__init__.py": "", "src/shop/shipping.py": SHIPPING },
    { env: server.env },
  );
  const { exitCode, stdout } = await project.mutsieve(
    "unit-tests",
    "src/shop/shipping.py",
    "--no-mutation",
  );
  expect(exitCode).toBe(4);
  expect(stdout).toMatch(
    /Wrote 1 passing test to tests\/test_shipping.py.*daily quota.*3 requests/s,
  );
  expect(server.requests[1].prompt).not.toContain("`mean`");
  expect((await project.pytest()).stdout, "the new file finds src/ by itself").toContain(
    "1 passed",
  );
});

test("a lone file gets unittest tests beside it, async ones too, with only the standard library", async () => {
  const method = (base, definition) =>
    proposal(
      "Tally.add",
      `import unittest\nfrom tally import Tally\nclass TestTally(unittest.${base}):\n    ${definition}`,
    );
  const tests = [
    method("TestCase", "def test_starts_empty(self):\n        self.assertEqual(Tally().total, 0)"),
    method(
      "IsolatedAsyncioTestCase",
      "async def test_adds(self):\n        self.assertEqual(await Tally().add(2), 2)",
    ),
    proposal(
      "Tally.add",
      "from tally import Tally\ndef test_bare():\n    assert Tally().total == 0",
    ),
  ];
  const server = await gemini({ tests });
  const project = new Project({
    "tally.py": `
      class Tally:
          def __init__(self):
              self.total = 0

          async def add(self, amount):
              self.total += amount
              return self.total
    `,
  });
  const flags = [
    "--framework",
    "unittest",
    "--no-mutation",
    "--json",
    "--api-key",
    KEY,
    "--python",
    python("bare"),
  ];
  const running = execa(
    process.execPath,
    [COMMAND, "unit-tests", project.path("tally.py"), ...flags],
    {
      cwd: scratchFolder(),
      env: server.envWithoutKey,
    },
  );
  let argumentsInSight = KEY;
  server.add(() => {
    argumentsInSight = execaSync("ps", ["-o", "args=", "-p", String(running.pid)]).stdout;
    return { repairs: [] };
  });
  const result = JSON.parse((await running).stdout);
  expect(argumentsInSight, "a child cannot read the key from its parent").not.toContain(KEY);
  expect(result.testFile).toBe("test_tally.py");
  expect(names(result.kept)).toEqual(["TestTally::test_starts_empty", "TestTally2::test_adds"]);
  expect(result.rejected).toMatchObject([{ reason: expect.stringContaining("unittest.TestCase") }]);
  const { stderr } = await execa(python("bare"), ["-B", "-m", "unittest"], { cwd: project.root });
  expect(stderr).toMatch(/Ran 2 tests.*OK/s);
});

test.each([
  ["no key", "shop/shipping.py", {}, { GEMINI_API_KEY: "" }, "aistudio.google.com"],
  [
    "a missing dependency",
    "shop/a.py",
    { "shop/a.py": "import absent\ndef f(): pass" },
    {},
    "No module named 'absent'",
  ],
  [
    "a name that the standard library has",
    "types.py",
    { "types.py": "def f(): pass" },
    {},
    "loads another module",
  ],
])("%s is a usage error that costs no request", async (_, file, files, env, words) => {
  const server = await gemini();
  const project = new Project({ ...SHOP, ...files }, { env: { ...server.env, ...env } });
  const { exitCode, stderr } = await project.mutsieve("unit-tests", file);
  expect(stderr).toContain(words);
  expect([exitCode, server.requests]).toEqual([2, []]);
});
