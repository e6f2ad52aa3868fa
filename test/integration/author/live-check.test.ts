import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { gemini } from "../../support/gemini.js";
import { python, REPOSITORY } from "../../support/project.js";

const liveCheck = (env) =>
  execa(process.execPath, [join(REPOSITORY, "scripts/live-check.mjs"), "--python", python()], {
    env,
    reject: false,
  });

test("the live check does nothing without a key", async () => {
  const server = await gemini();
  expect([(await liveCheck(server.envWithoutKey)).exitCode, server.requests]).toEqual([2, []]);
});

test("the live check takes a function from its requirement to a mutation score", async () => {
  const tests = (year) => ({
    tests: [{ code: `from leap import is_leap\ndef test_leap():\n    assert is_leap(${year})` }],
  });
  const server = await gemini(
    {
      name: "is_leap",
      parameters: [{ name: "year", type: "int" }],
      returnType: "bool",
      docstring: "",
    },
    { code: "def is_leap(year):\n    return year % (4 if year % 100 else 400) == 0" },
    { summary: "Untested.", recommendations: [{ function: "is_leap", test: "2024 is one." }] },
    tests(2024),
    tests(2000),
  );
  const { stdout, exitCode } = await liveCheck(server.env);
  expect([stdout.match(/^\w+/gm), exitCode]).toEqual([["ok", "ok", "ok", "ok"], 0]);
});
