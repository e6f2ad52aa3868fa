import { expect, test } from "vitest";
import { type Attempt, Controls } from "../../../src/judge/controls.js";
import type { Outcome } from "../../../src/judge/outcome.js";
import { Timeline } from "../../../src/judge/timeline.js";
import { suiteOf } from "../../support/planned-project.js";
import { scratchFolder } from "../../support/project.js";

type Script = Partial<Outcome>[];
const suite = suiteOf(["a", "b"].map((id) => ({ id, file: "t", seconds: 0 })));
const PASS = { code: 0 };
const TIMEOUT = { code: 1, failed: "a", ending: "timeout" } as const;
const fail = (failed: string, repeats?: boolean) =>
  ({ code: 1, failed, ending: "assertion", repeats }) as const;

/** The runs with the mutant and without it give these outcomes in turn. Controls then pass. */
function scripted(runs: Script, controls: Script = [], { isIsolated = true, reliable = [] } = {}) {
  const calls: string[] = [];
  const workspace = { folder: scratchFolder(), project: { settings: {}, mutmutSettings: {} } };
  const judge = new Controls(
    { workspace } as never,
    suite,
    new Timeline(suite.tests),
    new Set(reliable),
  );
  const next = async (call: string, outcome: Partial<Outcome>) => {
    calls.push(call);
    return { seconds: 0, ...outcome } as Outcome;
  };
  const attempt: Attempt = {
    ...{ start: "test 0", from: 0, isFork: true, isIsolated },
    run: () => next("run", runs.shift()),
    control: (_, until) =>
      next(`control ${until}`, controls.shift() ?? { ...PASS, reached: until }),
  };
  const confirm = () => judge.confirm(undefined, attempt);
  const confirmAll = async () => {
    while (runs.length > 0) await confirm();
    return calls.join(", ");
  };
  return { confirm, confirmAll };
}

test.each<[string, Script, string]>([
  ["a pass needs no control", [PASS], "run"],
  [
    "a control serves as far as it went",
    [fail("a", true), fail("b", true), fail("a", true)],
    "run, control 0, run, control 1, run",
  ],
  [
    "a test is repeated for its first kill only",
    [fail("a"), fail("a"), fail("a")],
    "run, control 0, run, run",
  ],
  ["each timeout has its own control", [TIMEOUT, TIMEOUT], "run, control 0, run, control 0"],
])("%s", async (_, runs, calls) => {
  expect(await scripted(runs).confirmAll()).toBe(calls);
});

test("with a shared server, each kill has its own control, and the first is repeated", async () => {
  const { confirmAll } = scripted(Array(3).fill(fail("a", true)), [], { isIsolated: false });
  expect(await confirmAll()).toBe("run, control 0, run, run, control 0");
});

test("a test that fails with no mutant kills nothing", async () => {
  await expect(scripted([fail("a", true)], [fail("a")]).confirm()).rejects.toMatchObject({
    test: "a",
    seenFailing: true,
  });
});

test("a failure that does not repeat counts only for a test that is known to be reliable", async () => {
  await expect(scripted([fail("a"), PASS]).confirm()).rejects.toMatchObject({
    test: "a",
    seenFailing: false,
  });
  const { confirm } = scripted([fail("a"), PASS], [], { reliable: ["a"] });
  expect(await confirm()).toMatchObject({ failed: "a", isIntermittent: true });
});

test("a timeout on a machine that has become slow is tried again", async () => {
  expect(await scripted([TIMEOUT, PASS], [TIMEOUT]).confirm()).toMatchObject({ code: 0 });
});
