import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { beforeAll, expect, test } from "vitest";
import { parseShard } from "../../../src/project/scope.js";
import { Project, scratchFolder } from "../../support/project.js";
import { answer, append, copyOf, SHOP, startRepository } from "../../support/shop.js";

let checkout: Project;
let shards = [];

async function runShards(project, count, ...args) {
  const parts = [];
  for (let index = 1; index <= count; index++) {
    const machine = copyOf(project);
    const { counts } = await machine.json("run", "--shard", `${index}/${count}`, ...args);
    const path = join(scratchFolder(), `shard-${index}.json`);
    await machine.json("report", "--output", path);
    parts.push({ machine, path, total: counts.total });
  }
  return parts;
}

const paths = (parts) => parts.map(({ path }) => path);

beforeAll(async () => {
  checkout = new Project(SHOP);
  startRepository(checkout.root);
  shards = await runShards(checkout, 3);
});

test("the parts are balanced, and merged they equal an unsharded run", async () => {
  expect(shards.map(({ total }) => total)).toEqual([3, 3, 2]);
  const [merged, whole] = [copyOf(checkout), copyOf(checkout)];
  const summary = await merged.json("merge", ...paths(shards).toReversed());
  await whole.json("run");
  expect(summary).toEqual({ ...(await whole.json("results")), shards: 3 });
  for (const command of [["report"], ["survivors"], ["gate", "--min-score", "90"]])
    expect(await answer(merged, ...command)).toEqual(await answer(whole, ...command));
  expect((await merged.json("run")).judged).toBe(0);
});

test("one shard is not gated", async () => {
  const { exitCode, error } = await answer(shards[0].machine, "gate", "--min-score", "0");
  expect([exitCode, error.message]).toEqual([2, expect.stringContaining("shards are missing")]);
});

test.each([
  ["missing", () => paths(shards).slice(1), "Shard 1/3 is missing"],
  ["repeated", () => [...paths(shards), shards[1].path], "Shard 2/3 is repeated"],
])("a %s shard is refused", async (_, files, reason) => {
  const { exitCode, error } = await answer(copyOf(checkout), "merge", ...files());
  expect([exitCode, error.message]).toEqual([2, expect.stringContaining(reason)]);
});

test.each([
  ["is incomplete", (shard) => delete shard.verdicts[shard.planned[0]]],
  ["different sets of mutants", (shard) => shard.planned.pop()],
  ["different operators", (shard) => Object.assign(shard.run.scope, { operators: ["regex"] })],
  ["different numbers of shards", (shard) => shard.count++],
  ["is damaged", (shard) => delete shard.files],
])("a shard that tells of %j is refused, and nothing is loaded", async (reason, change) => {
  const project = copyOf(checkout);
  const report = JSON.parse(readFileSync(shards[0].path, "utf8"));
  change(report.mutsieve.shard);
  project.write({ "tests/shard": JSON.stringify(report) });
  const files = [project.path("tests/shard"), ...paths(shards).slice(1)];
  expect((await answer(project, "merge", ...files)).error.message).toContain(reason);
  expect(existsSync(project.path(".mutsieve"))).toBe(false);
});

test("shards of different code are refused", async () => {
  const project = copyOf(checkout);
  project.edit("tests/test_shop.py", "== 6", "> 0");
  const { error } = await answer(project, "merge", ...paths(shards));
  expect(error.message).toContain("different code: tests/test_shop.py");
});

test("I/N is a shard exactly when I is from 1 to N, and N is within the limit", () => {
  const number = fc.oneof(fc.integer({ min: -1, max: 3 }), fc.integer({ min: 1023, max: 1025 }));
  const property = fc.property(number, number, (index, count) => {
    const parse = () => parseShard(`${index}/${count}`);
    if (index >= 1 && index <= count && count <= 1024) expect(parse()).toEqual({ index, count });
    else expect(parse).toThrow("is not a shard");
  });
  fc.assert(property, { seed: 6, numRuns: 300 });
});

test.each([
  ["", 0],
  ["\n\ndef tax():\n    return 5\n", 1],
])("the shards of the change %j merge into its scope", async (added, total) => {
  const project = copyOf(checkout);
  append(project, "src/shop/fees.py", added);
  await project.json("merge", ...paths(await runShards(project, 2, "--since", "main")));
  expect(await answer(project, "gate", "--min-score", "50")).toMatchObject({
    passed: total === 0,
    scope: "the changes since main",
    counts: { total },
  });
});
