import { test } from "vitest";
import { expectTrueVerdicts, fixturesIn } from "../../support/expected.js";

// A new process for each mutant is slow, so only these two are compared with it.
const COMPARED = ["hazards/state-in-a-library", "hazards/threads-and-children"];

test.each(fixturesIn("hazards"))("%s gets its right verdicts", (fixture) =>
  expectTrueVerdicts(fixture, { withFresh: COMPARED.includes(fixture) }),
);

test("threads and children are traced by sys.monitoring too", () =>
  expectTrueVerdicts("hazards/threads-and-children", { withFresh: false, environment: "newer" }));
