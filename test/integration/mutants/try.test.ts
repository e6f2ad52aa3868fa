import { expect, test } from "vitest";
import { connect } from "../../support/mcp.js";
import { Project } from "../../support/project.js";
import { answer, append, commitAll, git, SHOP, startRepository } from "../../support/shop.js";

const [FEES, PRICES] = ["src/shop/fees.py", "src/shop/prices.py"];
const WIDER = { file: PRICES, old: "total > 100", new: "total >= 100", name: "boundary" };
const DIFF = `--- a/${FEES}
+++ b/${FEES}
@@ -1,2 +1,2 @@
 def fee(weight):
-    return weight * 2
+    return weight * 3
`;

test("each mutant gets plain pytest's verdict, and the project and its results stay as they are", async () => {
  const project = new Project(SHOP);
  const mutants = [
    WIDER,
    { diff: DIFF },
    { file: PRICES, old: "count > 9", new: "False" },
    // No test calls the function that these two begin in.
    { file: PRICES, old: "count > 9", new: "count > 9\ndiscount = None" },
    { file: PRICES, old: "is_bulk(count)", new: "is_bulk(count=missing)" },
    { edits: [WIDER, { file: FEES, old: "* 2", new: "* 4" }].map(({ name, ...edit }) => edit) },
    { file: PRICES, old: "return 10", new: "return (" },
  ];
  project.write({ "tried.json": JSON.stringify(mutants) });
  const before = project.snapshot();
  const result = await answer(project, "try", project.path("tried.json"), "--jobs", "1");
  expect(result.mutants).toMatchObject([
    { status: "survived", name: "boundary", file: PRICES, line: 2 },
    { status: "killed", killedBy: "tests/test_shop.py::test_fee", ending: "assertion" },
    { status: "noCoverage" },
    { status: "killed", ending: "exception" },
    { status: "killed", ending: "collection" },
    { status: "killed", failure: expect.stringContaining("assert 12 == 6") },
    { status: "invalid", problem: expect.stringContaining("syntax error") },
  ]);
  expect(result.exitCode).toBe(2);
  expect(project.snapshot()).toEqual(before);
  expect((await project.mutsieve("results")).stderr).toContain("no mutation results yet");
});

test("a saved mutant counts in runs, and fails the gate once it no longer fits", async () => {
  const project = new Project(SHOP);
  const client = await connect(project);
  const { text } = await client.call("try_mutants", { mutants: [WIDER], save: true });
  expect(text).toContain("survived: no test fails");
  const { counts } = await project.json("run", "--jobs", "1");
  expect(counts).toMatchObject({ total: 9, survived: 3 });
  expect(await project.statuses()).toMatchObject({
    "shop.prices.x_discount__custom_1": "Survived",
  });
  project.edit(PRICES, "total > 100", "100 < total");
  const { exitCode, stderr } = await project.mutsieve("run", "--jobs", "1", "--min-score", "1");
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining("mutant 1 (boundary)")]);
});

test("--revert says which of a fix's tests fail without the fix", async () => {
  const project = new Project(SHOP);
  startRepository(project.root);
  project.edit(PRICES, "total > 100", "total >= 100");
  const added = (name, total) => `\ndef test_${name}():\n    assert discount(${total}) == 10\n`;
  append(project, "tests/test_shop.py", added("at_the_limit", 100) + added("above_it", 101));
  commitAll(project.root);
  const fix = git(project.root, "rev-parse", "HEAD");
  project.edit(PRICES, "count > 9", "count > 19");
  const { mutants } = await project.json("try", "--revert", fix, "--jobs", "1");
  expect(mutants).toMatchObject([
    {
      status: "killed",
      diff: "- if total >= 100:\n+ if total > 100:",
      commitTests: [
        { test: "tests/test_shop.py::test_at_the_limit", fails: true },
        { test: "tests/test_shop.py::test_above_it", fails: false },
      ],
    },
  ]);
});
