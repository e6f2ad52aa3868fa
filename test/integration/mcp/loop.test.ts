import { expect, test } from "vitest";
import { connect, connectFromPython, connectPinned, NEWER_PROTOCOL } from "../../support/mcp.js";
import { Project } from "../../support/project.js";
import { BOUNDARY_TEST, SMALL } from "../../support/samples.js";

/** Runs, ranks, reads a survivor, adds a test, runs it, and sees the survivor killed. */
async function completeLoop(project, call, search = { search_seconds: 0 }) {
  const progress = [];
  const run = await call(
    "run_mutmut",
    { options: "--max-children 1" },
    { onprogress: (each) => progress.push(each) },
  );
  expect(run.data.counts).toMatchObject({ killed: 1, survived: 2 });
  expect(run.text).toContain("Score 33.3%");
  expect(run.data.next).toContain("prioritize_survivors");
  expect(progress.map(({ message }) => message).join()).toContain("Judging mutants");

  const [top] = (await call("prioritize_survivors", search)).data.prioritized;
  expect(top).toMatchObject({
    mutant_id: expect.stringContaining("is_adult"),
    score: expect.any(Number),
    reason: expect.any(String),
  });
  const shown = await call("show_mutant", { mutation_id: top.mutant_id, ...search });
  expect(shown.text).toContain("def is_adult(age):");
  expect(shown.data.coveredBy).toEqual(["test_shop.py::test_adult"]);
  expect(shown.data.next).toMatch(/test_shop.py, then rerun_mutmut_on_survivor/);

  project.write({ "test_boundary.py": BOUNDARY_TEST });
  expect((await call("run_tests", { selection: "test_boundary.py" })).data).toMatchObject({
    ok: true,
    passed: 1,
  });
  const rerun = await call("rerun_mutmut_on_survivor", { mutation_id: top.mutant_id });
  expect(rerun.text).toContain("killed by test_boundary.py::test_eighteen_is_adult");
}

test("the 1.x client completes the loop, and can read and discard the results", async () => {
  const project = new Project(SMALL);
  const { call } = await connect(project);
  await completeLoop(project, call, {});
  expect((await call("rerun_mutmut_on_survivor")).data.score).toBe(100);
  expect((await call("show_results")).data.score).toBe(100);
  expect((await call("show_survivors")).data.survivors).toEqual([]);
  expect((await call("check_setup")).data.ok).toBe(true);
  expect((await call("clean_mutmut_cache")).text).toContain("Removed");
});

test(`a client pinned to ${NEWER_PROTOCOL} completes the loop`, async () => {
  const project = new Project(SMALL);
  await completeLoop(project, (await connectPinned(project)).call);
});

test("Python's client chooses the newer protocol, and completes the loop", async () => {
  const project = new Project(SMALL);
  const { protocol, call } = await connectFromPython(project);
  expect(protocol).toBe(NEWER_PROTOCOL);
  await completeLoop(project, call);
});
