import { describe, expect, test } from "vitest";
import { candidate, scriptedProver } from "../../support/scripted-runner.js";

const MEASURED = { measure: "shop.py" };
const byName = (refused) =>
  Object.fromEntries(refused.map(({ candidate, ...why }) => [candidate.source, why]));
const after = (name) => (_, before) => before.includes(name) && "fails";

describe("screen", () => {
  async function screen(names, script, options = {}) {
    const { prover, requests } = scriptedProver(script, options);
    const { passed, refused } = await prover.screen(names.map(candidate));
    const kept = passed.map(({ candidate }) => candidate.source);
    return { kept, refused: byName(refused), requests };
  }

  test("any number of sound tests takes three runs, with three seeds and in both orders", async () => {
    const { kept, requests } = await screen(["a", "b", "c"], {}, MEASURED);
    expect(kept).toEqual(["a", "b", "c"]);
    expect(requests.map(({ files, ...how }) => [files.size, how])).toEqual([
      [3, MEASURED],
      [3, { hashSeed: 1, reverse: true }],
      [3, { hashSeed: 2 }],
    ]);
  });

  test("each fault has its own reason, and costs no further run", async () => {
    const script = { wrong: () => "fails", skipped: () => "skips", idle: () => "idles" };
    const names = ["unfit", ...Object.keys(script), "a"];
    const { kept, refused, requests } = await screen(names, script, MEASURED);
    expect([kept, requests.length]).toEqual([["a"], 3]);
    expect(refused).toEqual({
      unfit: { reason: "Unfit." },
      wrong: { output: "wrong fails in test_new.py", suspectsCode: true },
      skipped: { reason: "It was skipped." },
      idle: { reason: "It runs no line of shop.py." },
    });
  });

  test.each([
    ["the hash seed", ({ hashSeed }) => hashSeed === 2 && "fails"],
    ["a test before it", (_, before) => !before.includes("a") && "fails"],
  ])("a test that depends on %s is flaky", async (_, b) => {
    const { kept, refused } = await screen(["a", "b"], { b });
    expect(kept).toEqual(["a"]);
    expect(refused.b).toEqual({
      reason: expect.stringMatching(/^It is flaky/),
      output: "b fails in test_new.py",
    });
  });

  test.each(["hangs", "exits"])("a test that %s does not hide those after it", async (does) => {
    const { kept, refused } = await screen(["a", "b", "c"], { b: () => does });
    expect(kept).toEqual(["a", "c"]);
    expect(refused).toEqual({ b: { output: `b ${does} in test_new.py`, suspectsCode: true } });
  });

  test.each([
    ["litters", "It writes files outside tmp_path."],
    ["strays", expect.stringContaining("the write guard refused: /elsewhere.")],
  ])("the one test that %s is found among the others", async (does, reason) => {
    const { kept, refused } = await screen([..."abcde"], { d: () => does });
    expect([kept, refused]).toEqual([[..."abce"], { d: { reason } }]);
  });

  test.each(["litters", "strays"])("no test is blamed if the import alone %s", async (does) => {
    const { kept, requests } = await screen(["a", "b"], { import: () => does, a: () => does });
    expect([kept, requests.length]).toEqual([["a", "b"], 4]);
  });
});

describe("proveFiles", () => {
  async function prove(names, ...setting) {
    const { prover, requests } = scriptedProver(...setting);
    const candidates = names.map(candidate);
    const { files, refused } = await prover.proveFiles((dropped) =>
      candidates.filter((each) => !dropped.has(each)),
    );
    return { texts: files.map(({ text }) => text), refused: byName(refused), requests, prover };
  }

  test("the file runs backwards with a new seed, and then in the whole suite", async () => {
    const { texts, requests } = await prove(["a", "b"], {}, MEASURED);
    const files = new Map([["test_new.py", "a\nb"]]);
    expect(texts).toEqual(["a\nb"]);
    expect(requests).toEqual([
      { files, hashSeed: 3, reverse: true },
      { files, wholeSuite: true, ...MEASURED },
    ]);
  });

  test("a test that fails beside another is dropped, and the file is proven again", async () => {
    const { texts, refused, requests } = await prove(["a", "b"], { b: after("a") });
    expect([texts, requests.length]).toEqual([["a"], 4]);
    expect(refused.b.reason).toBe("It fails beside other tests.");
  });

  test.each([..."abcde"])("%s is found when it breaks an existing test", async (name) => {
    const { texts, refused } = await prove([..."abcde"], { existing: after(name) });
    expect(texts).toEqual([[..."abcde".replace(name, "")].join("\n")]);
    expect(refused).toEqual({
      [name]: {
        reason: "It makes test_old.py::existing fail.",
        output: "existing fails in test_old.py",
      },
    });
  });

  test("an existing test that fails anyway is noted, and no new test is blamed", async () => {
    const { texts, prover } = await prove(["a"], { existing: () => "fails" });
    expect([texts, [...prover.failing.keys()]]).toEqual([["a"], ["test_old.py::existing"]]);
  });

  test.each(["litters", "strays"])(
    "nor is one blamed for an existing test that %s",
    async (does) => {
      expect((await prove(["a"], { existing: () => does })).texts).toEqual(["a"]);
    },
  );

  test("a file that pytest's settings leave out is refused only on request", async () => {
    const project = { collectsNewFiles: false };
    expect((await prove(["a"], {}, {}, project)).texts).toEqual(["a"]);
    expect(await prove(["a"], {}, { mustJoinSuite: true }, project)).toMatchObject({
      texts: [],
      refused: { a: { reason: expect.stringContaining("leave it out of the suite") } },
    });
  });
});
