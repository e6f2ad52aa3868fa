import { describe, expect, test } from "vitest";
import { COLLECTION, Planner, runsToEnd, skipsBefore } from "../../../../src/judge/plan/steps.js";
import { NEW_PROCESS, Timeline } from "../../../../src/judge/plan/timeline.js";
import { TRANSACTION } from "../../../../src/model/suite.js";

// Test 1 is quick, test 3 is slow, and test 4 sets up a shared fixture.
const tests = [0.001, 0.001, 0.001, 1, 0.001, 0.001].map((seconds, at) => ({
  ...{ id: `t::${at}`, file: "t", seconds, directSeconds: seconds / 4, setUps: at === 4 ? 1 : 0 },
}));
const timeline = new Timeline({ tests, opened: ["shop.py", "cart.py"] });
const IMPORT = -2;
const EVERY_TEST = "every test -2 0,1,2,3,4,5";

const mutant = (positions, more = {}) => ({
  ...{ file: "shop.py", moment: "test", positions, readers: [], isShared: false, ...more },
});
const newPlanner = () => new Planner(timeline, (each) => each);
const planner = newPlanner();
const brief = (sequel) =>
  typeof sequel === "string"
    ? sequel
    : [sequel]
        .flat()
        .map(({ purpose, start, tests }) => `${purpose} ${start} ${tests ?? "all"}`)
        .join("; ");

test.each([
  ["quick tests between covering ones run too", mutant([0, 2, 5]), "covering 0 0,1,2,5"],
  ["the fork comes after the shared fixtures", mutant([4]), "covering 9 4"],
  ["unless one of them runs the mutant", mutant([4], { isShared: true }), "covering 8 4"],
  [
    "a static mutant meets its covering tests first",
    mutant([2], { moment: "import" }),
    "covering 4 2",
  ],
  ["with none it meets the suite from its import", mutant([], { moment: "import" }), EVERY_TEST],
  ["code that runs at exit needs only the end", mutant([], { moment: "exit" }), "suite 10 all"],
  ["no fork reaches a lasting child", mutant([2], { moment: "child" }), `suite ${NEW_PROCESS} all`],
])("%s", (_, each, expected) => {
  expect(brief(planner.first(each))).toBe(expected);
});

test("a mutant that no test runs has no step", () => {
  expect(planner.first(mutant([], { moment: "never" }))).toBeUndefined();
});

test("a step starts before a transaction, and before threads that a fork has needed", () => {
  const holds = [
    [0, 0],
    [0, TRANSACTION],
    [TRANSACTION, TRANSACTION],
    [0, 0],
    [0, 1],
    [1, 1],
  ];
  const held = new Timeline({
    tests: tests.map((each, at) => ({ ...each, holds: holds[at] })),
    opened: [],
  });
  const own = new Planner(held, (each) => each);
  const planned = (step) => brief(own.avoidingUnforkable(step));
  const [inTransaction, withThread] = [own.first(mutant([2])), own.first(mutant([5]))];
  expect([inTransaction, withThread, own.suite([mutant([5])])].map(planned)).toEqual([
    "covering 2 1,2",
    "covering 10 5",
    "suite 8 all",
  ]);
  expect([held.needsThreadsAt(6), held.needsThreadsAt(10)]).toEqual([false, true]);
  expect(planned(withThread)).toBe("covering 8 4,5");
  expect(brief(own.afterPass(own.avoidingUnforkable(withThread), 4))).toBe("suite 10 all");
});

describe("after a failure", () => {
  /** The steps of a mutant that fails at one test in each of them. */
  function trail(each, killer) {
    const steps = [];
    let sequel = [planner.first(each)];
    for (; typeof sequel !== "string"; sequel = planner.afterFailure(sequel[0], killer))
      steps.push(brief(sequel));
    return [...steps.slice(1), sequel];
  }

  test.each([
    ["with no test skipped before it", mutant([0, 2, 5]), 2, []],
    ["after a skipped test", mutant([0, 2, 5]), 5, ["own place 10 5"]],
    ["outside any test", mutant([0]), undefined, ["suite 0 all"]],
    [
      "of a static mutant",
      mutant([0, 5], { moment: "import" }),
      5,
      ["own place 10 5", "import -2 0,5"],
    ],
    ["in a file that is read at import", mutant([2], { isReadAtImport: true }), 2, ["import -2 2"]],
    ["of a test that reads the file", mutant([2], { readers: [2] }), 2, ["import -2 2"]],
  ])("%s", (_, each, killer, expected) => {
    expect(trail(each, killer)).toEqual([...expected, "killed"]);
  });

  test("from the import it must be the same test that fails", () => {
    const [check] = planner.afterFailure(planner.first(mutant([2], { moment: "import" })), 2);
    expect(brief(planner.afterFailure(check, undefined))).toBe(EVERY_TEST);
    expect(planner.afterFailure(check, COLLECTION)).toBe("killed");
  });

  test("a group has its suspects kept apart, or else is halved", () => {
    const group = [[0], [0], [5], [5]].map((positions, id) => mutant(positions, { id }));
    const parts = (killer) =>
      planner
        .afterFailure(planner.suite(group), killer)
        .map(({ mutants }) => mutants.map(({ id }) => id));
    expect(parts(5)).toEqual([[2], [0, 1, 3]]);
    expect(parts(3)).toEqual([
      [0, 1],
      [2, 3],
    ]);
  });
});

describe("after a pass", () => {
  const each = mutant([0, 5]);
  const covering = planner.first(each);

  test("a mutant survives only the whole suite", () => {
    expect(planner.afterPass(covering, 5)).toBe("passed its tests");
    expect(planner.afterPass(planner.suite([each]))).toBe("survived");
  });

  test("two forks that differ lead to the whole suite", () => {
    const [ownPlace] = planner.afterFailure(covering, 5);
    expect(brief(planner.afterPass(ownPlace, 5))).toBe("suite 0 all");
  });

  test("a static mutant still has to be imported", () => {
    expect(brief(planner.afterPass(planner.first(mutant([2], { moment: "import" })), 2))).toBe(
      EVERY_TEST,
    );
  });

  test("a fork that was cut short is resumed, and cannot kill by itself", () => {
    const [rest] = planner.afterPass(covering, 0);
    expect(brief(rest)).toBe("covering 10 5");
    expect(brief(planner.afterFailure(rest, 5))).toBe("suite 0 all");
    expect(brief(planner.afterPass(rest, -1))).toBe("suite 0 all");
  });
});

describe("after a failed control", () => {
  test("a test that needs the skipped ones gets them", () => {
    expect(brief(planner.afterFailedControl(planner.first(mutant([0, 5])), 5))).toBe("suite 0 all");
  });

  test("direct calls are given up, then the fork is made ever earlier, and at last not at all", () => {
    const [own, starts] = [newPlanner(), []];
    for (let step = own.first(mutant([4])); step.start !== NEW_PROCESS; ) {
      step = own.afterFailedControl(step, 4);
      starts.push(step.start);
    }
    expect(starts).toEqual([9, 8, IMPORT, NEW_PROCESS]);
  });

  test("a test that fails in a fork slows only its own mutants", () => {
    const own = newPlanner();
    own.afterFailedControl({ ...own.first(mutant([1])), isDirect: false }, 1);
    const steps = [
      own.first(mutant([0, 2])),
      own.first(mutant([0, 1])),
      own.suite([mutant([0])]),
      own.suite([mutant([2])]),
    ];
    expect(steps.map((step) => brief(own.avoidingUnforkable(step)))).toEqual([
      "covering 0 0,2",
      "suite -2 all",
      "suite -2 all",
      "suite 4 all",
    ]);
  });
});

test("a group starts before all that can notice any of it", () => {
  const startOf = (...group) => planner.suite(group).start;
  expect(startOf(mutant([4]), mutant([5]))).toBe(9);
  expect(startOf(mutant([4], { readers: [2] }))).toBe(4);
  expect(startOf(mutant([4]), mutant([5], { file: "cart.py", isReadAtImport: true }))).toBe(IMPORT);
});

test("earlier survivors meet their covering tests and the new ones, and the end of the run", () => {
  const step = planner.newTests([mutant([1, 5])], [0, 3]);
  expect([brief(step), runsToEnd(step)]).toEqual(["new tests 2 1,3,5", true]);
  expect(planner.afterPass(step)).toBe("survived");
  expect(brief(planner.afterFailure(step, 3))).toBe("own place 6 3");
  expect(brief(planner.afterFailure(step, undefined))).toBe("suite 2 all");
  expect(brief(planner.afterFailedControl(step, undefined))).toBe("suite 2 all");
});

test("a run from an import skips the tests before its first", () => {
  expect([4, IMPORT].map((start) => skipsBefore({ start, tests: [2, 3] }, 3))).toEqual([
    false,
    true,
  ]);
});
