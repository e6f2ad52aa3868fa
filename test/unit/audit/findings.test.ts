import { expect, test } from "vitest";
import { findWeakTests } from "../../../src/audit/findings.js";

/** A row is its killers. A capital letter kills by crashing. */
function find(audited: string, ...rows: string[]) {
  const ending = (name) => (name === name.toLowerCase() ? "assertion" : "exception");
  const matrix = rows.map((row) => new Map([...row].map((n) => [n.toLowerCase(), ending(n)])));
  return findWeakTests([...audited], matrix, new Map([["c", 2]]));
}

test("a test with no kill, and one with no failed assertion, are each named once", () => {
  expect(find("abcd", "aB", "a", "")).toEqual({
    killNothing: [
      { test: "c", tried: 2 },
      { test: "d", tried: 0 },
    ],
    onlyCrash: [{ test: "b", kills: 1 }],
    redundant: [],
  });
});

test.each([
  ["of two twins, the later", "ab", ["ab", "ab"], { b: "a" }],
  ["the weaker, wherever it stands", "ab", ["ab", "b"], { a: "b" }],
  ["one that two others cover between them", "abc", ["ac", "bc", "a", "b"], { c: "ab" }],
  ["only one of a ring", "abc", ["ab", "bc", "ca"], { c: "ba" }],
  ["none whose assertion only a crash stands in for", "ab", ["aB", "b"], {}],
  ["an audited twin of a test that is not audited", "a", ["ab"], { a: "b" }],
])("redundant is %s", (_, audited, rows, expected) => {
  const { redundant } = find(audited, ...rows);
  const named = redundant.map(({ test: name, coveredBy }) => [name, coveredBy.join("")]);
  expect(Object.fromEntries(named)).toEqual(expected);
});
