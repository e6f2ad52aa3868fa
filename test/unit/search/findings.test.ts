import { expect, test } from "vitest";
import {
  type Fuzzed,
  functionLines,
  groupFindings,
  joined,
} from "../../../src/search/fuzz/findings.js";

const COUNTS = { returned: 0, rejected: 0, ignored: 0, failed: 0, modelInputs: 0 };

function fuzzed(qualifiedName: string, reply: object, target: object = {}): Fuzzed {
  return {
    target: { qualifiedName, kind: "function", line: 1, isPublic: true, ...target },
    lines: [2, 3],
    reply: {
      ...COUNTS,
      reached: [2, 3],
      obstacle: null,
      isCutShort: false,
      findings: [],
      ...reply,
    },
  } as Fuzzed;
}
const failing = (call: string, doubt: string | null = null) => ({
  findings: [{ cause: "one line", call, count: 2, doubt }],
});

test("failures with one cause are one crash, shown by the shortest call that is not in doubt", () => {
  const all = [
    fuzzed("long", failing("long(0)")),
    fuzzed("f", failing("f()", "it ends the program")),
    fuzzed("size", failing("size=0"), { kind: "setter" }),
  ];
  expect(groupFindings(all, false)).toEqual({
    crashes: [{ function: "size (setter)", call: "size=0", count: 6, alsoIn: ["long"] }],
    doubts: [],
  });
});

test("calls inside the tests replace the doubts of a function that plain calls could not use", () => {
  const direct = fuzzed("f", { ignored: 4, reached: [2], ...failing("f(Session())", "refused") });
  const both = joined(direct, fuzzed("f", { returned: 3, reached: [3] }).reply);
  expect(groupFindings([both], false).doubts).toEqual([]);
  expect(functionLines([both], [])).toMatchObject([
    { status: "ok", calls: 7, fixtureCalls: 3, missedLines: [] },
  ]);
  const neither = joined(fuzzed("f", { skipped: "no value" }), { skipped: "no test" });
  expect(functionLines([neither], [])).toMatchObject([{ note: "no value; no test" }]);
});

test("a private function's crash is a doubt unless it is trusted", () => {
  const all = [fuzzed("_f", failing("_f(0)"), { isPublic: false })];
  expect(groupFindings(all, false).doubts).toMatchObject([
    { reason: "it is private, so its callers may never pass this" },
  ]);
  expect(groupFindings(all, true).crashes).toMatchObject([{ function: "_f" }]);
});

test.each([
  [{ returned: 2, rejected: 1 }, "ok", 3, undefined],
  [{ returned: 1, isCutShort: true }, "ok", 1, "stopped early: slow calls"],
  [{ rejected: 2, ignored: 1, obstacle: "a file" }, "inconclusive", 3, "no input was accepted"],
  [{ ignored: 2, obstacle: "a file" }, "inconclusive", 2, "a file"],
  [{ returned: 1, reached: [2] }, "ok", 1, "no input led there"],
  [
    { returned: 1, ignored: 1, reached: [2], obstacle: "a file" },
    "ok",
    2,
    "some calls were lost: a file",
  ],
  [
    { returned: 1, reached: [] },
    "inconclusive",
    1,
    expect.stringContaining("without running its body"),
  ],
  [{ skipped: "it is abstract" }, "skipped", 0, "it is abstract"],
])("a function with %j is %s", (reply, ...expected) => {
  const { status, calls, note } = functionLines([fuzzed("f", reply)], [])[0];
  expect([status, calls, note]).toEqual(expected);
});

test("a function that shares another's crash has crashed", () => {
  const all = [fuzzed("f", failing("f(0)")), fuzzed("other", failing("other(0)"))];
  const { crashes } = groupFindings(all, false);
  expect(functionLines(all, crashes)[1]).toMatchObject({ status: "crashed", crashes: 1 });
});

test("a line counts as reached through another function, though its own was skipped", () => {
  const all = [fuzzed("f", { skipped: "why", reached: [] }), fuzzed("g", { reached: [3] })];
  expect(functionLines(all, [])[0]).toMatchObject({ status: "skipped", missedLines: [2] });
});
