import { expect, test } from "vitest";
import { parseRunOptions } from "../../../src/mcp/run-options.js";

test("the options become a run's input", () => {
  expect(
    parseRunOptions("--max-children 2 --since 'a b' --min-score 80 --fail-on-unchecked"),
  ).toEqual({
    jobs: 2,
    since: "a b",
    minScore: 80,
    failOnUnchecked: true,
  });
});

test.each(["--python ./other", "-- -p plugin"])("%s is refused", (options) => {
  expect(() => parseRunOptions(options)).toThrow("Bad options");
});
