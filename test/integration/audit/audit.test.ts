import { expect, test } from "vitest";
import { connect } from "../../support/mcp.js";
import { Project } from "../../support/project.js";
import { append, startRepository } from "../../support/shop.js";

const FILES = {
  "shop.py": `
    RATES = {}
    SEEN = []

    def fee(weight):
        return weight * 2

    def note(order):
        SEEN.append(order)

    def rate():
        return 7

    def cached_rate():
        return RATES.get(0) or RATES.setdefault(0, rate())  # pragma: no mutate

    def unused():
        return SEEN
  `,
  "test_shop.py": `
    import pytest
    import shop

    ORDER = []

    @pytest.mark.parametrize("weight", [3, 4])
    def test_fee(weight):
        assert shop.fee(weight) == weight + weight

    def test_fee_again():
        assert shop.fee(5) == 10

    def test_only_calls():
        shop.note(1)
        ORDER.append(shop.cached_rate())

    def test_needs_the_one_before():
        assert ORDER == [7]

    def test_only_adds():
        shop.fee(1) + 1

    @pytest.mark.skip
    def test_skipped():
        assert shop.fee(1) == 2
  `,
};
const id = (name) => `test_shop.py::test_${name}`;

test("audit names each kind of weak test and the removable functions, and changes nothing", async () => {
  const project = new Project(FILES);
  const before = project.snapshot();
  expect(await project.json("audit", "--operators", "mutmut", "--jobs", "1")).toMatchObject({
    tests: 5,
    killNothing: [{ test: id("only_calls") }],
    onlyCrash: [{ test: id("only_adds"), kills: 1 }],
    redundant: [{ test: id("fee_again"), coveredBy: [id("fee")] }],
    removable: [
      { function: "note", file: "shop.py", line: 7, tests: 1 },
      { function: "unused", tests: 0 },
    ],
    skippedTests: [id("skipped")],
  });
  expect(project.snapshot()).toEqual(before);
  const { exitCode, stderr } = await project.mutsieve("audit", "shop.nothing");
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining('"shop.nothing" names no')]);
});

test("since audits only the new tests, and compares them with the old", async () => {
  const project = new Project({
    "shop.py": "LIMIT = 1\n\ndef fee(weight):\n    return -weight\n",
    "test_shop.py":
      "import shop\n\ndef test_old():\n    assert shop.fee(1) == -1\n\ndef test_empty():\n    pass\n",
  });
  startRepository(project.root);
  const client = await connect(project);
  expect((await client.call("audit_tests", { since: "main" })).text).toContain("No test to audit");
  append(project, "test_shop.py", "\ndef test_copy():\n    assert shop.fee(2) == -2\n");
  append(project, "test_shop.py", "\ndef test_limit():\n    assert shop.LIMIT == 1\n");
  const { text } = await client.call("audit_tests", { since: "main" });
  expect(text).toMatch(/test_copy {2}\d kills?, also by test_shop.py::test_old/);
  expect(text).toContain("Audited 2 test functions");
  expect(text).not.toMatch(/test_empty|test_limit/);
});
