import { expect, test } from "vitest";
import { placeText } from "../../../src/model/unchecked.js";
import { uncheckedLines } from "../../../src/results/unchecked.js";

const change = (line, kind = "noMutant", checkedBy = [line, line]) => ({
  file: "a.py",
  line,
  endLine: line,
  kind,
  checkedBy,
});
const mutant = (line, status, more = {}) => ({
  file: "a.py",
  line,
  endLine: line,
  status,
  inScope: true,
  ...more,
});
const listed = (changes, mutants, scope = {}) =>
  uncheckedLines({ targets: [], since: { changes }, ...scope }, mutants)?.map(
    (each) => `${placeText(each)}: ${each.reason}`,
  );

test.each(["killed", "timeout", "survived", "noCoverage", "accepted"])(
  "a line with a mutant that is %s is accounted for",
  (status) => expect(listed([change(1)], [mutant(1, "skipped"), mutant(1, status)])).toEqual([]),
);

test("a line is not checked by a mutant that is skipped, pending, out of scope or elsewhere", () => {
  const mutants = [
    mutant(1, "skipped", { verdict: { note: "A setting." } }),
    mutant(2, "pending"),
    mutant(3, "killed", { inScope: false }),
    mutant(4, "killed", { file: "b.py" }),
    mutant(5, "killed"),
  ];
  expect(
    listed(
      [6, 4, 3, 2, 1].map((line) => change(line)),
      mutants,
    ),
  ).toEqual([
    "a.py:1: its mutants were skipped (A setting)",
    "a.py:2: its mutants have not been judged",
    "a.py:3-4: this code has no mutant",
    "a.py:6: this code has no mutant",
  ]);
});

test("no mutant checks a deletion, and any in a new function checks its header", () => {
  const changes = [change(1, "noMutant", [1, 2]), change(2, "deletion", null)];
  expect(listed(changes, [mutant(2, "killed")])).toEqual([
    "a.py:2: code was deleted here, and no mutant puts it back",
  ]);
});

test("targets are given as the reason, and one shard or a run with no diff lists nothing", () => {
  expect(listed([change(1)], [], { targets: ["b"] })).toEqual([
    "a.py:1: no mutant of the run's targets is on it",
  ]);
  expect(listed([change(1)], [], { shard: { index: 1, count: 2 } })).toBeUndefined();
  expect(listed([], [], { since: undefined })).toBeUndefined();
});
