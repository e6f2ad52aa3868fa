import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { execa } from "execa";
import { describe, expect, test } from "vitest";
import { mutatedSource } from "../../support/expected.js";
import { Project, python } from "../../support/project.js";
import { BOUNDARY_TEST, SMALL } from "../../support/samples.js";

const FILES = { "shop/__init__.py": SMALL["shop.py"], "tests/test_shop.py": SMALL["test_shop.py"] };
const EXPECTED = {
  "return a - b": "Killed",
  "return age > 18": "Survived",
  "return age >= 19": "Survived",
};

async function statusByLine(project) {
  const line = (mutant) => mutatedSource(mutant).split("\n")[mutant.location.start.line - 1].trim();
  return Object.fromEntries(
    (await project.mutants()).map((mutant) => [line(mutant), mutant.status]),
  );
}

describe.each(["mutmut-newest", "mutmut-3.3.1", "mutmut-2.5.1"])("with %s", (environment) => {
  const isMutmut2 = environment.includes("2.5");

  test("its own run gives its verdicts, marked as unconfirmed, and the fast runner confirms them", async () => {
    const project = new Project(FILES, { python: python(environment) });
    const before = project.snapshot();
    const own = await project.json("run", ...(isMutmut2 ? [] : ["--runner", "mutmut"]));
    expect(own).toMatchObject({ runner: "mutmut", unconfirmed: 3 });
    expect(await statusByLine(project)).toEqual(EXPECTED);
    expect(await project.json("run", "--runner", "fast")).toMatchObject({
      judged: 3,
      unconfirmed: 0,
    });
    expect(await statusByLine(project)).toEqual(EXPECTED);
    expect(project.snapshot()).toEqual(before);
  });

  test("what a user's own `mutmut run` left is shown, rerun and cleaned", async () => {
    const project = new Project(
      { ...FILES, "setup.cfg": "[mutmut]\npaths_to_mutate = shop\n" },
      { python: python(environment) },
    );
    const env = { PATH: `${dirname(project.python)}:${process.env.PATH}` };
    await execa(`${dirname(project.python)}/mutmut`, ["run"], {
      cwd: project.root,
      env,
      reject: false,
      stdin: "ignore",
    });
    const { survivors } = await project.json("survivors", "--all");
    expect(survivors.map(({ unconfirmed }) => unconfirmed)).toEqual([true, true]);
    expect(await statusByLine(project)).toEqual(EXPECTED);

    expect((await project.json("gate", "--min-score", "30")).passed).toBe(true);

    project.write({ "tests/test_boundary.py": BOUNDARY_TEST, ".mutsieve": null });
    expect((await project.mutsieve("gate", "--min-score", "30")).stderr).toContain(
      "come from a `mutmut run` that began before",
    );
    expect((await project.json("rerun")).score).toBe(100);
    expect((await project.json("results")).unconfirmed).toBe(1);

    await project.json("clean");
    expect([
      existsSync(project.path("mutants")),
      existsSync(project.path(".mutmut-cache")),
    ]).toEqual([false, false]);
  });
});
