import { expect, test } from "vitest";
import { countEndings, endingsText } from "../../../src/model/endings.js";

const judged = (status, ending?) => ({ status, verdict: { status, ending, runner: "fast" } });

test("the share by assertion is of the kills whose cause is known", () => {
  const counted = countEndings([
    ...["assertion", "collection", "collection"].map((ending) => judged("killed", ending)),
    judged("timeout", "timeout"),
    judged("killed"),
    judged("survived"),
  ]);
  expect(counted).toEqual({
    endings: { assertion: 1, collection: 2, timeout: 1 },
    assertionShare: 25,
  });
  expect(endingsText(counted)).toBe(
    "Kills: 1 by assertion (25.0%), 2 by import error, 1 by timeout.",
  );
});

test("with no such kill there is no share", () => {
  const counted = countEndings([judged("killed"), judged("survived")]);
  expect([counted.assertionShare, endingsText(counted)]).toEqual([null, ""]);
});
