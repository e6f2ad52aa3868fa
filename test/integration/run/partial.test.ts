import { expect, onTestFinished, test, vi } from "vitest";
import { gate, report, results, run } from "../../../dist/index.js";
import { heldProject } from "../../support/held-project.js";
import { expectNoProcessLeft } from "../../support/processes.js";
import { Project } from "../../support/project.js";
import { answer, SHOP } from "../../support/shop.js";

test("a sample says that it is one, passes no gate, and is kept by the whole run", async () => {
  const project = new Project(SHOP);
  const where = { project: project.root, python: project.python };
  const sample = await answer(project, "run", "--sample", "4", "--min-score", "0", "-j", "1");
  expect(sample).toMatchObject({
    exitCode: 1,
    judged: 4,
    partial: { reason: "sample", covered: 4, total: 8 },
    gate: { passed: false, checks: [{ rule: "whole_run" }] },
  });
  expect(sample.partial.interval.low).toBeLessThanOrEqual(sample.score);
  expect(sample.partial.interval.high).toBeGreaterThanOrEqual(sample.score);
  await expect(gate({ ...where, minScore: 0 })).rejects.toThrow("a random sample of 4 of 8");
  expect((await results(where)).partial).toEqual(sample.partial);
  for (const format of ["json", "markdown", "html", "github", "sarif", "junit", "badge"] as const) {
    const { text } = await report({ ...where, format, searchSeconds: 0 });
    expect(text, format).toMatch(format === "badge" ? "(partial)" : "Partial: the last run");
  }

  const whole = await run({ ...where, jobs: 1, minScore: 0, sample: 8 });
  expect(whole).toMatchObject({ judged: 4, partial: undefined, gate: { passed: true } });
  // Every mutant has a verdict now, but a gate would see only those of the sample.
  const again = await run({ ...where, minScore: 0, sample: 4 });
  expect(again).toMatchObject({ judged: 0, score: sample.score, gate: { passed: false } });
});

test("a run that is out of time says so, passes no gate, and is finished by the next", async () => {
  const { project, name, reached, release } = heldProject();
  Object.assign(process.env, project.env);
  const where = { project: project.root, python: project.python, jobs: 1, minScore: 0 };
  const clock = new AbortController();
  const timeout = vi.spyOn(AbortSignal, "timeout").mockReturnValueOnce(clock.signal);
  onTestFinished(() => timeout.mockRestore());
  // Too short for all the mutants at once, so they are put in order first.
  const running = run({ ...where, maxTime: "1s" });
  await reached();
  clock.abort();
  expect(timeout).toHaveBeenCalledWith(1000);
  const cut = await running;
  expect(cut).toMatchObject({
    scope: "part of the whole project",
    partial: { reason: "time", covered: cut.judged, total: 3 },
    gate: { passed: false },
  });
  await expectNoProcessLeft(name);

  release();
  const rest = await run({ ...where, maxTime: "1h" });
  expect(rest).toMatchObject({
    judged: 3 - cut.judged,
    partial: undefined,
    gate: { passed: true },
  });
});

test.each([
  [{ maxTime: 0.001 }, "ran out before any mutant was judged"],
  [{ sample: 2, shard: "1/2" }, "cannot be sharded"],
  [{ seed: 2 }, "Give --sample N too"],
  [{ sample: 2, runner: "mutmut" as const }, "Use --runner fast"],
])("%j is refused", async (options, message) => {
  const { root, python } = new Project(SHOP);
  await expect(run({ project: root, python, ...options })).rejects.toThrow(message);
});
