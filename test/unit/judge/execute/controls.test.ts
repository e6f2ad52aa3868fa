import { expect, test } from "vitest";
import { Controls } from "../../../../src/judge/execute/controls.js";
import { UnreliableTest } from "../../../../src/judge/execute/diagnosis.js";
import { NEW_PROCESS, Timeline } from "../../../../src/judge/plan/timeline.js";
import { Profile } from "../../../../src/model/profile.js";
import { suiteOf } from "../../../support/planned-project.js";

const suite = suiteOf(["a", "b", "c"].map((id) => ({ id, file: "t", seconds: 0.01 })));
const PASSED = { seconds: 0.01 };
const failure = (failed, ending = "assertion") => ({ ...PASSED, failed, ending });
const CONFIRMED = { kind: "confirmed", isIntermittent: false };

/** `controls` and `repeats` are the outcomes of the runs without and with the mutant. */
function scene({ controls = [], repeats = [], isIsolated = true, reliable = [] } = {}) {
  const ran = [];
  const runner = {
    isIsolated: () => isIsolated,
    control: async () => ran.push("control") && (controls.shift() ?? PASSED),
    run: async () => ran.push("repeat") && (repeats.shift() ?? failure("c")),
  };
  const project = { settings: {}, mutmutSettings: {} };
  const pool = { profile: new Profile(), workspace: { project, folder: process.env.TEST_SCRATCH } };
  const subject = new Controls(pool, suite, new Timeline(suite), runner, new Set(reliable));
  const examine = (step, outcome = failure("c")) =>
    subject.examine({}, { start: 0, ...step }, outcome, 2);
  return { examine, ran, pool, subject };
}

test("mutants share a control if it ran the same tests, or skipped none", async () => {
  const { examine, ran } = scene();
  const counts = [];
  for (const step of [
    { tests: [0, 1, 2] },
    { start: 4, tests: [2] },
    { tests: [0, 2] },
    { tests: [0, 2, 3] },
  ]) {
    expect(await examine(step)).toEqual(CONFIRMED);
    counts.push(ran.length);
  }
  expect(counts).toEqual([1, 1, 2, 2]);
});

test("a control also stands for the shorter runs with which it began", async () => {
  const { subject, ran } = scene();
  const step = { start: -1, purpose: "import", tests: [1, 2] };
  await subject.examine({}, step, failure("c"), 2);
  await subject.examine({}, { ...step, tests: [1] }, failure("b"), 1);
  expect(ran).toEqual(["control"]);
});

test("where something outside can interfere, each kill gets a control, and a killer must fail twice", async () => {
  const { examine, ran } = scene({ isIsolated: false });
  await examine({ tests: [0, 1, 2] });
  await examine({ tests: [0, 1, 2] });
  expect(ran).toEqual(["control", "repeat", "control"]);
});

test("a killer that does not fail again is unreliable, unless it has been cleared", async () => {
  const once = { isIsolated: false, repeats: [PASSED] };
  await expect(scene(structuredClone(once)).examine({})).rejects.toMatchObject({
    test: "c",
    seenFailing: false,
  });
  expect(await scene({ ...once, reliable: ["c"] }).examine({})).toMatchObject({
    isIntermittent: true,
  });
});

test.each([
  ["after skipped tests", { tests: [0, 2] }, 1],
  ["twice in a fork", { tests: [0, 1, 2] }, 2],
])("a control that fails %s shows the run unfit", async (_, step, count) => {
  const { examine, ran } = scene({ controls: [failure("c"), failure("c")] });
  expect([await examine(step), ran.length]).toEqual([{ kind: "unfit", position: 2 }, count]);
});

test.each([
  ["only once", { tests: [0, 1, 2] }, [failure("c")]],
  ["in a new process", { start: NEW_PROCESS }, [failure("c"), failure("c")]],
])("a control that fails %s shows the test unreliable", async (_, step, controls) => {
  await expect(scene({ controls }).examine(step)).rejects.toBeInstanceOf(UnreliableTest);
});

test("a timeout is repeated with wider limits if the tests have become slow too", async () => {
  const { examine, pool } = scene({ controls: [PASSED, { seconds: 9 }] });
  expect(await examine({}, failure("c", "timeout"))).toEqual(CONFIRMED);
  expect(await examine({}, failure("c", "timeout"))).toEqual({ kind: "repeat" });
  expect(pool.limits.testSeconds).toBeGreaterThan(9);
});

test("kills that rest on an earlier run of the whole suite call for a last one", async () => {
  const { examine, subject } = scene({ isIsolated: false, controls: [PASSED, failure("b")] });
  await examine({ start: NEW_PROCESS });
  expect(subject.hasUncheckedKills).toBe(false);
  await examine({ start: NEW_PROCESS });
  expect(subject.hasUncheckedKills).toBe(true);
  await expect(subject.checkSuite({})).rejects.toMatchObject({ test: "b" });
});
