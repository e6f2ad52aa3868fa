import { existsSync } from "node:fs";
import { execa } from "execa";
import { beforeAll, describe, expect, test } from "vitest";
import { COMMAND, Project, python } from "../../support/project.js";
import { BOUNDARY_TEST, SMALL, SMALL_STATUSES } from "../../support/samples.js";

describe("after a run", () => {
  const project = new Project({
    ...SMALL,
    "cart.py": `
      class Cart:
          @property
          def size(self):
              return self.count + self.extra

          @size.setter
          def size(self, value):
              self.count = value

          class Inner:
              def hidden(self):
                  return 1
    `,
    "broken.py": "def oops(:\n",
  });
  let first = { stdout: "", stderr: "", exitCode: 0 };
  beforeAll(async () => {
    first = await project.mutsieve("run");
  });

  test("the text has a table by file, survivors with their diffs, the score and a next step", () => {
    expect(first.exitCode).toBe(0);
    expect(first.stdout).toMatch(/^shop\.py +1 +0 +2 +0 +33\.3%$/m);
    expect(first.stdout).toContain("shop.py:6");
    expect(first.stdout).toContain("+ return age > 18");
    expect(first.stdout).toContain("Score 20.0% for the whole project");
    expect(first.stdout).toContain("Next: `mutsieve show ");
    expect(first.stdout + first.stderr).not.toContain("\x1b");
  });

  test("what could not be mutated is named", () => {
    expect(first.stdout).toContain("Not mutated: broken.py: it has a syntax error on line 1");
    expect(first.stdout).toContain("Not mutated: cart.py:11");
  });

  test("a getter and its setter have different ids", async () => {
    expect(await project.statuses()).toEqual({
      ...SMALL_STATUSES,
      "cart.xǁCartǁsize__mutmut_1": "NoCoverage",
      "cart.xǁCartǁsize__mutmut_1@setter": "NoCoverage",
    });
  });

  test.each(["cart.Cart.size__mutmut_1", "size__mutmut_1", "xCartsize__mutmut_1"])(
    "the id %s finds the getter's mutant",
    async (id) => {
      expect((await project.json("show", id)).id).toBe("cart.xǁCartǁsize__mutmut_1");
    },
  );

  test("an ambiguous id lists what it matches", async () => {
    const { exitCode, stderr } = await project.mutsieve("show", "is_adult");
    expect(exitCode).toBe(2);
    expect(stderr).toContain("matches 2 mutants: shop.is_adult__mutmut_1, shop.is_adult__mutmut_2");
  });

  test("the killing test is recorded", async () => {
    expect((await project.json("show", "add")).killedBy).toBe("test_shop.py::test_add");
  });

  test("a run of a target keeps the other verdicts", async () => {
    expect(await project.json("run", "is_adult")).toMatchObject({
      scope: "is_adult",
      judged: 0,
      counts: { total: 2 },
    });
    expect((await project.json("results")).score).toBe(20);
  });

  test("a target that names nothing is an error", async () => {
    const { exitCode, stderr } = await project.mutsieve("run", "shopp");
    expect([exitCode, stderr]).toEqual([
      2,
      expect.stringContaining('"shopp" names no source file'),
    ]);
  });

  test("the project is found from a subfolder, and the last interpreter is used again", async () => {
    project.write({ "docs/readme.md": "" });
    const { stdout } = await execa(process.execPath, [COMMAND, "run", "--json"], {
      cwd: project.path("docs"),
    });
    expect(JSON.parse(stdout)).toMatchObject({ score: 20, judged: 0 });
  });

  test("rerun sees a new test, and leaves other verdicts alone", async () => {
    project.write({ "test_boundary.py": BOUNDARY_TEST });
    expect(await project.json("rerun", "is_adult__mutmut_1")).toMatchObject({
      mutants: [
        {
          status: "killed",
          previousStatus: "survived",
          killedBy: "test_boundary.py::test_eighteen_is_adult",
        },
      ],
      scoreBefore: 20,
      score: 40,
    });
    expect((await project.statuses())["shop.x_is_adult__mutmut_2"]).toBe("Survived");
  });

  test("a kill by a test that was then deleted does not last", async () => {
    project.write({ "test_boundary.py": null });
    expect((await project.json("run")).score).toBe(20);
  });

  test("clean removes our results, and keeps a user's folder called mutants", async () => {
    project.write({ "mutants/notes.txt": "mine" });
    const before = project.snapshot();
    expect((await project.json("clean")).kept).toEqual([project.path("mutants")]);
    expect(existsSync(project.path(".mutsieve"))).toBe(false);
    expect(project.snapshot()).toEqual(before);
    expect((await project.mutsieve("results")).stderr).toContain("no mutation results yet");
  });
});

describe("with a failing test", () => {
  const project = new Project({
    ...SMALL,
    "test_red.py": "def test_red():\n    assert 1 == 2\n",
    "test_gone.py": "import no_such_module\n",
  });

  test("run names it and exits 3", async () => {
    const { exitCode, stderr } = await project.mutsieve("run");
    expect(exitCode).toBe(3);
    expect(stderr).toContain("test_gone.py, test_red.py::test_red");
    expect(stderr).toContain("--skip-failing");
  });

  test("--skip-failing goes on without it", async () => {
    expect((await project.json("run", "--skip-failing")).failingTests.sort()).toEqual([
      "test_gone.py",
      "test_red.py::test_red",
    ]);
    expect(await project.statuses()).toEqual(SMALL_STATUSES);
  });

  test("test shows the failure, and can select", async () => {
    const red = await project.mutsieve("test", "test_red.py");
    expect([red.exitCode, red.stdout]).toEqual([3, expect.stringContaining("assert 1 == 2")]);
    expect(await project.json("test", "test_shop.py::test_add")).toMatchObject({
      ok: true,
      passed: 1,
    });
  });

  test("doctor shows the problem with its fix", async () => {
    const { exitCode, stdout } = await project.mutsieve("doctor");
    expect(exitCode).toBe(2);
    expect(stdout).toMatch(/ok +sources +1 file: shop\.py/);
    expect(stdout).toMatch(/problem +tests .*test_red/);
    expect(stdout).toContain("Fix: ");
  });
});

test.each([
  ["no tests", { "shop.py": SMALL["shop.py"] }, "found no tests"],
  ["no sources", { "test_a.py": "def test_a():\n    assert True\n" }, "No Python source"],
])("%s is a clear error, not a score", async (_, files, message) => {
  const { exitCode, stdout, stderr } = await new Project(files, {
    python: python("pytest"),
  }).mutsieve("run", "--json");
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining(message)]);
  expect(JSON.parse(stdout).error.exitCode).toBe(2);
});

test("with no mutants the score is null", async () => {
  const project = new Project({
    "limits.py": "MOST = 3\n",
    "test_limits.py": "import limits\ndef test_most():\n    assert limits.MOST == 3\n",
  });
  expect((await project.json("run")).score).toBeNull();
});

test("mutmut's settings and pragmas are honoured", async () => {
  const project = new Project({
    ...SMALL,
    "other.py": "def other(a, b):\n    return a - b\n",
    "quiet.py": "def quiet(a, b):\n    return a - b  # pragma: no mutate\n",
    "test_red.py": "def test_red():\n    assert False\n",
    "setup.cfg":
      "\ufeff[mutmut]\r\ndo_not_mutate =\r\n  oth*\r\ndisable_mutation_types = number\r\npytest_add_cli_args = --ignore=test_red.py\r\n",
  });
  await project.json("run");
  expect(await project.statuses()).toEqual({
    "shop.x_add__mutmut_1": "Killed",
    "shop.x_is_adult__mutmut_1": "Survived",
  });
});
