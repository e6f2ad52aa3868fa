import { expect, test } from "vitest";
import { KillingTests } from "../../../src/new-tests/killing-tests.js";
import { DESTINATION, scriptedProver } from "../../support/scripted-runner.js";

/** Mutants are known by their line. */
const onMutants =
  (lines, does = "fails") =>
  ({ mutated }) =>
    lines.includes(mutated?.get("line")) && does;

/** `proposed` names the test for the mutant on each line, from line 1. */
async function kill(proposed, script) {
  const { prover, requests } = scriptedProver(script);
  const files = {
    destinationOf: () => DESTINATION,
    mutatedFile: ({ line }) => new Map([["line", line]]),
  };
  const tests = new KillingTests(prover, files, {});
  const mutant = (index) => ({ file: "shop.py", line: index + 1 });
  await tests.add(proposed.map((source, index) => ({ mutant: mutant(index), source })));
  const kept = (await tests.finish()).flatMap((file) => file.tests);
  return {
    kept: Object.fromEntries(kept.map(({ name, kills }) => [name, kills.map(({ line }) => line)])),
    refused: Object.fromEntries([...tests.refusals].map(([{ mutant }, why]) => [mutant.line, why])),
    requests,
  };
}

test("a test that kills its neighbours' mutants replaces their tests, at one run a mutant", async () => {
  const script = { a: onMutants([1]), b: onMutants([1, 2, 3]), c: onMutants([3]) };
  const { kept, refused, requests } = await kill(["a", "b", "c"], script);
  expect([kept, refused]).toEqual([{ b: [1, 2, 3] }, {}]);
  expect(requests.filter(({ mutated }) => mutated)).toHaveLength(3);
});

test("a test that is proposed twice is tried once, and refused only for the mutant that it misses", async () => {
  const { kept, refused, requests } = await kill(["a", "a"], { a: onMutants([2]) });
  expect([kept, refused]).toEqual([{ a: [2] }, { 1: "It passes on the mutant too." }]);
  expect(requests[0].files.size).toBe(1);
});

test("a test that fails on the original kills nothing", async () => {
  const { kept, refused } = await kill(["a", "b"], { a: () => "fails", b: onMutants([2]) });
  expect(kept).toEqual({ b: [2] });
  expect(refused).toEqual({ 1: "It fails on the original code:\na fails in test_new.py" });
});

test("nor does one that fails in any fork, mutant or not", async () => {
  expect((await kill(["a"], { a: ({ fork }) => fork && "fails" })).kept).toEqual({});
});

test("a crash on the mutant is a kill, and a hang is not", async () => {
  const script = { a: onMutants([1], "hangs"), b: onMutants([2], "exits") };
  expect((await kill(["a", "b"], script)).kept).toEqual({ b: [2] });
});

test("a mutant's own test gets its turn when another hangs before it", async () => {
  const script = { a: onMutants([2], "hangs"), b: onMutants([2]) };
  expect((await kill(["a", "b"], script)).kept).toEqual({ b: [2] });
});

test("a test that failed only after another is tried again without it", async () => {
  const b = (request, before) => (before.includes("a") ? "fails" : onMutants([2])(request));
  expect((await kill(["a", "b"], { b })).kept).toEqual({ b: [2] });
});

test("when a chosen test breaks the suite, the next best takes its place", async () => {
  const existing = (_, before) => before.includes("a") && "fails";
  const script = { a: onMutants([1, 2]), b: onMutants([2]), existing };
  const { kept, refused } = await kill(["a", "b"], script);
  expect(kept).toEqual({ b: [2] });
  expect(refused[1]).toMatch(/^It makes test_old.py::existing fail\./);
});

test("many tests are run on the mutants thirty at a time", async () => {
  const names = Array.from({ length: 31 }, (_, index) => `t${index}`);
  const script = Object.fromEntries(names.map((name, index) => [name, onMutants([index + 1])]));
  const { kept, requests } = await kill(names, script);
  expect(Object.keys(kept)).toEqual(names);
  const sizes = requests.filter(({ mutated }) => mutated).map(({ files }) => files.size);
  expect(sizes).toEqual([...Array(30).fill(30), 1]);
});

test("a suite that now fails by itself is an error", async () => {
  await expect(kill(["a"], { a: onMutants([1]), existing: () => "fails" })).rejects.toMatchObject({
    exitCode: 3,
    message: expect.stringContaining("test_old.py::existing"),
  });
});
