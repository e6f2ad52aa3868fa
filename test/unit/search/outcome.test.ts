import { expect, test } from "vitest";
import { concluded } from "../../../src/search/outcome.js";

const none = { outcome: "none", calls: 5, cause: "hidden", isUnfinished: false } as const;

test("a search that finds nothing names the cause", () => {
  const { description } = concluded(none, 1);
  expect(description).toMatch(/^A difference that nothing shows: .* in 5 calls/);
});

test("a search that ran out of time is not called no difference, and gets more the next time", () => {
  const outcome = concluded({ ...none, isUnfinished: true }, 3);
  expect(outcome).toMatchObject({ outcome: "skipped", unfinished: { effort: 9 } });
});
