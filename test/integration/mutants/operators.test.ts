import { beforeAll, expect, test } from "vitest";
import { expectPlainVerdicts } from "../../support/plain-pytest.js";
import { Project } from "../../support/project.js";

const FILES = {
  "shop.py": Buffer.from(
    `\ufeff${[
      "SIZES = [5, 5]  # 😀",
      "SMALL, LARGE = SIZES",
      "LEFT = 1  # pragma: no mutate",
      "def rest(items):",
      "    items.sort()",
      "    return len(items[1:])",
    ].join("\r\n")}\r\n`,
  ),
  "test_shop.py": "import shop\n\ndef test_rest():\n    assert shop.rest([4, 5]) == 1\n",
};
let project: Project;
let closingLine: string;

beforeAll(async () => {
  project = new Project(FILES);
  closingLine = (await project.mutsieve("run", "--jobs", "1")).stdout.split("\n").at(-1);
  await project.mutsieve("report", "--format", "json", "--output", project.path("mutmut.json"));
  await project.json("run", "--operators", "all", "--jobs", "1");
});

test("a default run ends with what all would add", () => {
  expect(closingLine).toContain("--operators all");
});

test("the further mutants get plain pytest's verdicts, and say how they were killed", async () => {
  const mutants = await expectPlainVerdicts(project);
  expect(
    Object.fromEntries(mutants.map(({ id, status, ending }) => [id, ending ?? status])),
  ).toEqual({
    shop__element_1: "collection",
    shop__constant_1: "Survived",
    shop__constant_2: "Survived",
    "shop.x_rest__statement_1": "Survived",
    "shop.x_rest__skipped_1": "assertion",
  });
  expect(await project.json("results")).toMatchObject({ operators: "all", assertionShare: 50 });
});

test.each([
  ["a baseline of another set", ["--baseline", "mutmut.json"], "made with --operators mutmut"],
  ["mutmut's runner", ["--runner", "mutmut"], "only mutmut's own mutants"],
  ["a mistyped name", ["--operators", "regx"], 'Did you mean "regex"'],
])("%s is refused", async (_, flags, reason) => {
  const given = flags.map((each) => (each.endsWith(".json") ? project.path(each) : each));
  const { exitCode, stderr } = await project.mutsieve("run", "--operators", "all", ...given);
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining(reason)]);
});

test("the settings' limits do not gate a run of another set", async () => {
  project.write({ "pyproject.toml": "[tool.mutsieve]\nmin_score = 10\n" });
  const { exitCode, stderr } = await project.mutsieve("run", "--operators", "all");
  expect([exitCode, stderr]).toEqual([
    2,
    expect.stringContaining('are for the operators "mutmut"'),
  ]);
});
