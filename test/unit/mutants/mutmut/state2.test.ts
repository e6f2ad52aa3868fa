import fc from "fast-check";
import { expect, test } from "vitest";
import { diffsByMutant } from "../../../../src/mutants/mutmut/state2.js";
import { SEEDED, textOf } from "../../../support/properties.js";

test("diffs come out of mutmut 2's JUnit XML as they went in", async () => {
  const escaped = (text) =>
    text
      .replaceAll("&", "&amp;")
      .replaceAll("<", "&lt;")
      .replaceAll(">", "&gt;")
      .replaceAll('"', "&quot;");
  const diffs = fc
    .sample(textOf("<", ">", "&", '"', " ", "\n", "1", "&lt;", "é"), { ...SEEDED, numRuns: 2000 })
    .map((text) => `-${text}`);
  const cases = diffs.map(
    (diff, id) =>
      `<testcase name="Mutant #${id}"><failure type="failure">${escaped(diff)}</failure></testcase>`,
  );
  const read = await diffsByMutant(
    `<testsuites><testsuite name="mutmut">${cases.join("")}</testsuite></testsuites>`,
  );
  expect([...read.values()]).toEqual(diffs);
});
