import { expect, test } from "vitest";
import { applyRules } from "../../../src/rank/rules.js";
import { python } from "../../support/project.js";

// The rules themselves are tested in python/tests/rank.
test("each mutant gets its own rank, unless its file does not parse", async () => {
  const files = [
    { path: "a.py", text: 'def f(n):\n    log.info("😀")\n    return n > 1\n' },
    { path: "b.py", text: "def f(:\n" },
  ];
  const mutant = (fingerprint, { path, text }, old, replacement) => {
    const start = text.indexOf(old);
    return { fingerprint, file: path, start, end: start + old.length, replacement };
  };
  const mutants = [
    mutant("boundary", files[0], ">", ">="),
    mutant("unreadable file", files[1], "f", "g"),
    mutant("logging", files[0], '"😀"', "None"),
    mutant("unreadable mutant", files[0], "1", ")"),
  ];
  const ranks = await applyRules(python(), files, mutants, {});
  expect([...ranks].map(([fingerprint, { rules }]) => [fingerprint, rules[0]])).toEqual([
    ["boundary", "boundary"],
    ["logging", "logging"],
    ["unreadable mutant", "unranked"],
  ]);
});
