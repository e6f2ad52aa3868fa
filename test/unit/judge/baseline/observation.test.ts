import { expect, test } from "vitest";
import { Observation } from "../../../../src/judge/baseline/observation.js";
import type { Outcome } from "../../../../src/judge/execute/outcome.js";
import { replySchema } from "../../../../src/judge/execute/protocol.js";
import { unusedFile } from "../../../../src/model/suite.js";

function observed(...replies: object[]) {
  const observation = new Observation("/copy");
  for (const reply of replies) observation.add(replySchema.parse(reply));
  return observation;
}
const collected = (uses = {}) => ({ type: "collected", count: 2, seconds: 0, uses });
const passed = (id: string, uses = {}) => ({
  type: "test",
  id,
  path: "/copy/t.py",
  outcome: "passed",
  message: "",
  ending: null,
  setUps: 0,
  seconds: 0,
  uses,
});
const finished = (uses = {}) => ({
  type: "finished",
  modules: {},
  peakBytes: 0,
  busyShare: 1,
  uses,
});

test("each use goes to its moment or its test", () => {
  const observation = observed(
    collected({ line: { a: [1] }, read: { a: [] }, loaded: { b: [] } }),
    passed("first", { line: { a: [2] }, shared: { a: [2, 3] } }),
    passed("second", { line: { a: [2] }, read: { a: [] }, signature: { a: [5] } }),
    finished({ line: { a: [9] } }),
  );
  expect(Object.fromEntries(observation.uses)).toEqual({
    a: {
      ...unusedFile(),
      atImport: [1],
      atExit: [9],
      shared: [2, 3],
      lines: { 2: [0, 1], 3: [0] },
      inspectors: { 5: [1] },
      readers: [1],
      isReadOutsideTests: true,
    },
  });
  expect(observation.namesOf("loaded")).toEqual(["b"]);
  expect(observation.tests.map(({ file }) => file)).toEqual(["t.py", "t.py"]);
});

test.each<[object[], Partial<Outcome>, object[]]>([
  [[collected(), finished()], {}, []],
  [
    [collected()],
    { code: 0, lastTest: "a" },
    [{ test: "a", message: "Python ended with code 0.\nout" }],
  ],
  [
    [collected()],
    { ending: "timeout", lastTest: "a" },
    [{ test: "a", message: "It ran past its time limit.", ending: "timeout" }],
  ],
  [[], { failed: "" }, [{ test: "", message: "out" }]],
])("a run that ends early has failed, whatever its code: %#", (replies, outcome, failures) => {
  const observation = observed(...replies);
  observation.conclude({ output: "out", lastTest: "", ...outcome } as Outcome);
  expect(observation.failures).toEqual(failures);
});
