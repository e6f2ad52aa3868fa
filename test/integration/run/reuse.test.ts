import { cpSync } from "node:fs";
import { beforeAll, expect, test } from "vitest";
import { Project } from "../../support/project.js";
import { SLOW_TEST } from "../../support/samples.js";

const project = new Project({
  "rates.py": `
    import json
    import os

    LIMIT = 10


    def fallback(n):
        return n


    def rate(n):
        if n > LIMIT:
            return fallback(n)
        return n


    def is_open(hour):
        return hour >= json.load(open("hours.json"))


    def is_wide(n):
        return n >= int(os.environ["WIDTH"])
  `,
  "sums.py": "def add(a, b):\n    return a + b\n",
  "hours.json": "9",
  "conftest.py": "import pytest\n\n\n@pytest.fixture\ndef addend():\n    return 3\n",
  "test_rates.py": `
    import rates


    def test_rate():
        assert rates.rate(10) == 10


    def test_open():
        assert rates.is_open(12)


    def test_wide():
        assert rates.is_wide(7)
  `,
  "test_sums.py":
    "from sums import add\n\n\ndef test_add(addend):\n    assert add(2, addend) == 2 + addend\n",
  "test_slow.py": SLOW_TEST,
});
project.env = { WIDTH: "5" };
const [RATE, OPEN, WIDE, ADD] = [
  "rates.x_rate",
  "rates.x_is_open",
  "rates.x_is_wide",
  "sums.x_add",
].map((name) => `${name}__mutmut_1`);

beforeAll(() => project.json("run"));

async function coldStatuses() {
  const cold = new Project({}, { env: project.env });
  cpSync(project.root, cold.root, {
    recursive: true,
    filter: (path) => !path.endsWith(".mutsieve"),
  });
  await cold.json("run");
  return cold.statuses();
}

test("nothing is judged when nothing, or only a document or a comment, has changed", async () => {
  expect((await project.json("run")).judged).toBe(0);
  project.write({ "README.md": "# Rates" });
  expect((await project.json("results")).changedFiles).toEqual([]);
  project.edit("sums.py", "def add", "# Sums.\ndef add");
  expect((await project.json("run")).judged).toBe(0);
});

// Each edit builds on those before it. `most` bounds the mutants that are judged again.
test.each([
  [
    "a callee that only a mutant reaches",
    () => project.edit("rates.py", "return n\n", "return None\n"),
    RATE,
    "Killed",
    2,
  ],
  [
    "a module constant",
    () => project.edit("rates.py", "LIMIT = 10", "LIMIT = 20"),
    RATE,
    "Survived",
  ],
  ["a data file", () => project.write({ "hours.json": "12" }), OPEN, "Killed"],
  ["an environment variable", () => Object.assign(project.env, { WIDTH: "7" }), WIDE, "Killed"],
  ["a conftest", () => project.edit("conftest.py", "return 3", "return 0"), ADD, "Survived"],
  [
    "an added test",
    () =>
      project.write({
        "test_more.py": "from sums import add\n\n\ndef test_more():\n    assert add(1, 1) == 2\n",
      }),
    ADD,
    "Killed",
    1,
  ],
  ["a weakened test", () => project.edit("test_more.py", "== 2", "<= 2"), ADD, "Survived", 1],
  [
    "a strengthened test",
    () => project.edit("test_sums.py", "add(2, addend) == 2 + addend", "add(2, 2) == 4"),
    ADD,
    "Killed",
    1,
  ],
  ["a deleted test", () => project.write({ "test_sums.py": null }), ADD, "Survived", 1],
  ["a function", () => project.edit("sums.py", "a + b", "a - b"), ADD, "Survived", 1],
  [
    "the settings",
    () => project.write({ "pytest.ini": "[pytest]\naddopts = --ignore=test_more.py\n" }),
    ADD,
    "NoCoverage",
  ],
])(
  "a change to %s gives the cold run's verdicts",
  async (_, change, id, status, most = undefined) => {
    change();
    const { judged, counts } = await project.json("run");
    const statuses = await project.statuses();
    expect(statuses[id]).toBe(status);
    expect(judged).toBeLessThanOrEqual(typeof most === "number" ? most : counts.total);
    expect(judged).toBeGreaterThan(0);
    if (typeof most === "number") expect(statuses).toEqual(await coldStatuses());
    else expect(judged).toBe(counts.total);
  },
);
