import { expect, test } from "vitest";
import { TestLoop } from "../../../src/author/test-loop.js";
import { BatchClient } from "../../../src/provider/batches.js";
import { python } from "../../support/project.js";
import { DESTINATION } from "../../support/scripted-runner.js";

const code = (expected) =>
  `from shop import cost\n\n\ndef test_cost():\n    assert cost(1) == ${expected}\n`;
const repair = (fields) => ({ repairs: [{ test: "T1", ...fields }] });

/** The model proposes a test that expects 10, then gives `replies`. The right value is 5. */
async function loopWith(replies, passesAlone = false) {
  const script = [{ tests: [{ target: "cost", code: code(10) }] }, ...replies];
  const prompts = [];
  const client = new BatchClient({
    ask: async (prompt) => script[prompts.push(prompt) - 1],
    answersInAReply: () => 10,
    room: 9000,
  });
  let runs = 0;
  const screen = async (drafts) => {
    const passes = (draft) => draft.source === code(5) || (passesAlone && runs > 1);
    runs++;
    return {
      passed: drafts.filter(passes).map((candidate) => ({ candidate })),
      refused: drafts
        .filter((draft) => !passes(draft))
        .map((candidate) => ({ candidate, output: "It gave 5.", suspectsCode: true })),
    };
  };
  const session = { project: { interpreter: { executable: python("bare") } }, context: {} };
  const source = { path: "shop.py", text: "", outline: { functions: [] } };
  const subject = { source, functions: [], framework: "pytest", destination: DESTINATION };
  const assertions = { screen: async (passed) => ({ passed, refused: [] }) };
  const loop = new TestLoop(session, subject, {}, { screen }, client, assertions);
  const passed = await loop.requestTests("unit-tests", [
    { owner: { qualifiedName: "cost" }, mostTests: 6 },
  ]);
  return { ...loop, prompts, kept: passed.map(({ candidate }) => candidate) };
}

test("a failing test goes back with its output, and its repairs are counted", async () => {
  const { kept, prompts } = await loopWith([11, 5].map((n) => repair({ code: code(n) })));
  expect(kept).toMatchObject([{ source: code(5), target: "cost", repairs: 2 }]);
  expect(prompts[2]).toMatch(/T1:.*== 11.*It gave 5\./s);
});

test("after three repairs, a test that still fails is a possible bug", async () => {
  const replies = [11, 12, 13, 5].map((n) => repair({ code: code(n) }));
  const { kept, prompts, possibleBugs } = await loopWith(replies);
  expect([kept, prompts.length]).toEqual([[], 4]);
  expect(possibleBugs).toMatchObject([{ candidate: { source: code(13) } }]);
});

test("a repair that changes nothing ends the repairs", async () => {
  const { prompts, possibleBugs } = await loopWith([repair({ code: code(10) })]);
  expect([prompts.length, possibleBugs.length]).toEqual([2, 1]);
});

test("a repair that cannot be run does not take the failing test's place", async () => {
  const { prompts, possibleBugs } = await loopWith([repair({ code: "def test_...(): ..." })]);
  expect([prompts.length, possibleBugs]).toMatchObject([2, [{ candidate: { source: code(10) } }]]);
});

test("when the model blames the code, its repair is not taken", async () => {
  const { kept, possibleBugs } = await loopWith([repair({ bug: "Off by 5.", code: code(5) })]);
  expect([kept, possibleBugs]).toMatchObject([[], [{ explanation: "Off by 5." }]]);
});

test("a test that fails and then passes alone is flaky, and no possible bug", async () => {
  const { possibleBugs, rejected } = await loopWith([{ repairs: [] }], true);
  expect([possibleBugs, rejected]).toMatchObject([
    [],
    [{ reason: expect.stringMatching(/flaky/) }],
  ]);
});
