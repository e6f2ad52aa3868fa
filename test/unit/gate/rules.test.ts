import { expect, test } from "vitest";
import { applyGate, floorWarnings } from "../../../src/gate/rules.js";

const NO_RULES = { minScoreByPath: {}, refuseNewAcceptances: false, failOnUnchecked: false };
const mutants = (file, ...statuses) => statuses.map((status) => ({ file, status }));

function outcomes(rules, run) {
  return applyGate({ ...NO_RULES, ...rules }, { isMaterial: () => true, ...run }).map(
    ({ passed, message }) => [passed, message],
  );
}

test("a score equal to the floor passes, and one just below it fails", () => {
  const run = { mutants: mutants("a.py", "killed", "timeout", "survived", "noCoverage") };
  expect([50, 50.001].flatMap((minScore) => outcomes({ minScore }, run))).toEqual([
    [true, "The score is 50.0% (2 of 4), which meets the floor of 50%."],
    [false, "The score is 50.0% (2 of 4), below the floor of 50.001%."],
  ]);
});

test("each path has its own floor, and one whose mutants were all skipped does not meet it", () => {
  const all = [...mutants("a/x.py", "killed"), ...mutants("b.py", "skipped")];
  const minScoreByPath = { a: 100, "b.py": 1, "c.py": 1 };
  expect(outcomes({ minScoreByPath }, { mutants: all })).toEqual([
    [true, "The score of a is 100.0% (1 of 1), which meets the floor of 100%."],
    [false, "The score of b.py has only skipped mutants to hold to the floor of 1%."],
    [true, "The score of c.py has no mutants to hold to the floor of 1%."],
  ]);
});

test("old kills that are judged again do not lift new code over the floor", () => {
  const onChangedLines = mutants("a.py", "survived");
  const run = { mutants: [...mutants("a.py", "killed"), ...onChangedLines], onChangedLines };
  expect(outcomes({ minScore: 50 }, run).map(([passed]) => passed)).toEqual([true, false]);
});

test("only material survivors count against their limit", () => {
  const run = {
    mutants: [...mutants("a.py", "survived", "noCoverage", "killed"), ...mutants("b", "survived")],
    isMaterial: ({ file }) => file === "a.py",
  };
  expect([1, 2].flatMap((most) => outcomes({ maxMaterialSurvivors: most }, run))).toEqual([
    [false, "2 material survivors, over the limit of 1."],
    [true, "2 material survivors, within the limit of 2."],
  ]);
});

test("timeouts have a limit of their own, and those over it are named", () => {
  const run = { mutants: [{ id: "a.x_f__mutmut_1", status: "timeout" }, { status: "killed" }] };
  expect([0, 1].flatMap((maxTimeouts) => outcomes({ maxTimeouts }, run))).toEqual([
    [false, "1 timeout, over the limit of 0: a.f__mutmut_1."],
    [true, "1 timeout, within the limit of 1."],
  ]);
});

test("a lost kill fails whatever its rank, and so do edited tests whose kills are not known", () => {
  const passes = (run) =>
    outcomes({ refuseLostKills: true }, { mutants: [], isMaterial: () => false, ...run })[0][0];
  expect(passes({ onceKilled: mutants("a.py", "killed", "timeout", "accepted") })).toBe(true);
  expect(passes({ onceKilled: mutants("a.py", "survived") })).toBe(false);
  expect(passes({ onceKilled: mutants("a.py", "noCoverage") })).toBe(false);
  expect(passes({ unchecked: [{ file: "a.py", kind: "moduleLevel" }] })).toBe(true);
  expect(passes({ unchecked: [{ file: "test_a.py", kind: "test" }] })).toBe(false);
});

test("unchecked changes fail the gate only when asked", () => {
  const run = { mutants: [], unchecked: [{ file: "a.py", line: 1 }] };
  expect(outcomes({}, run)).toEqual([]);
  expect(outcomes({ failOnUnchecked: true }, run)).toEqual([
    [false, "1 change that no mutant checks; none is allowed."],
  ]);
  expect(outcomes({ failOnUnchecked: true }, { ...run, unchecked: [] })[0][0]).toBe(true);
});

test("a floor that looks like a fraction is pointed out", () => {
  expect(floorWarnings({ minScore: 0.8, minScoreByPath: { a: 0.57, b: 0, c: 1.5 } })).toEqual([
    "The floor 0.8 is read as 0.8%, not 80%. For 80%, give 80.",
    "The floor 0.57 is read as 0.57%, not 57%. For 57%, give 57.",
  ]);
});
