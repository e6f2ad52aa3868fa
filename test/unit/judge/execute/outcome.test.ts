import { constants } from "node:os";
import { expect, test } from "vitest";
import { failureOf, type Signs } from "../../../../src/judge/execute/outcome.js";

const { SIGPROF, SIGVTALRM, SIGSEGV } = constants.signals;
const firstFailure = { type: "failure", test: "first", ending: "assertion" } as const;

test.each<[Partial<Signs>, string?, string?]>([
  [{ code: 0, firstFailure }],
  [{ code: -SIGPROF, firstFailure, lastTest: "a" }, "first", "assertion"],
  [{ code: -SIGPROF, lastTest: "a" }, "a", "timeout"],
  [{ code: 128 + SIGVTALRM }, "", "timeout"],
  [{ code: -9, wasIdle: true, lastTest: "a" }, "a", "timeout"],
  [{ code: -SIGSEGV }, "", "crash"],
  [{ code: 3, lastTest: "a" }, "a", "crash"],
  [{ code: 4, isEnding: true }, "", "collection"],
  [{ code: 1 }, "", "collection"],
  [{ code: 1, isEnding: true }, "", "session"],
])("%j", (signs, failed = undefined, ending = undefined) => {
  expect(
    failureOf({ code: 0, wasIdle: false, firstFailure: undefined, lastTest: "", ...signs }),
  ).toEqual({ failed, ending });
});
