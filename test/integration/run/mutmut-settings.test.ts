import { join } from "node:path";
import { expect, test } from "vitest";
import { Project, python, scratchFolder } from "../../support/project.js";

const withMypy = (...flags) =>
  `[tool.mutmut]\ntype_check_command = ${JSON.stringify([python("lint"), "-m", "mypy", "shop.py", ...flags])}\n`;

test("survivors that the type checker rejects count as killed, for as long as it does", async () => {
  const project = new Project({
    "shop.py": `
      def wrong_already() -> int:
          return name

      def total(n: int) -> int:
          result: int = n
          return result

      def more(n: int) -> int:
          return -n
    `,
    "test_shop.py": "import shop\n\ndef test_total():\n    shop.total(1)\n",
    "pyproject.toml": withMypy("--output", "json"),
  });
  const counts = async (...args) => {
    const { counts, judged } = await project.json("run", "--jobs", "1", ...args);
    return { killed: counts.killed, alive: counts.survived + counts.noCoverage, judged };
  };
  expect(await counts("--shard", "1/1")).toEqual({ killed: 1, alive: 1, judged: 2 });
  const { stdout } = await project.mutsieve("show", "shop.x_total__mutmut_1");
  expect(stdout).toContain("The type checker caught it: Incompatible types in assignment");
  const shard = join(scratchFolder(), "shard.json");
  await project.mutsieve("report", "--format", "json", "--output", shard);
  expect((await project.json("merge", shard)).counts.killed).toBe(1);

  project.write({ "mypy.ini": "[mypy]\nstrict_optional = False\n" });
  expect(await counts()).toMatchObject({ killed: 0, alive: 2 });

  project.write({ "pyproject.toml": withMypy("--no-such-flag") });
  const { exitCode, stderr } = await project.mutsieve("run");
  expect([exitCode, stderr]).toEqual([
    2,
    expect.stringMatching(/no-such-flag.*have it print JSON/s),
  ]);
});

test("mutate_only_covered_lines leaves out what coverage.py does", async () => {
  const project = new Project({
    "shop.py": `
      def fee(n):
          if n:  # pragma: no cover
              n = (n +
                   1)
          log = 2
          return 3
    `,
    "test_shop.py": "import shop\n\ndef test_fee():\n    assert shop.fee(1) == 3\n",
    "pyproject.toml":
      '[tool.mutmut]\nmutate_only_covered_lines = true\n[tool.coverage.report]\nexclude_also = ["log ="]\n',
  });
  await project.json("run", "--jobs", "1");
  expect((await project.mutants()).map(({ location }) => location.start.line)).toEqual([6]);
});
