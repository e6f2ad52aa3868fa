import { test } from "vitest";
import { expectTrueVerdicts, fixturesIn } from "../../support/expected.js";

test.each(fixturesIn("hazards"))("%s gets its right verdicts from both runners", (fixture) =>
  expectTrueVerdicts(fixture, { withFresh: true }),
);

test("threads and children are traced by sys.monitoring too", () =>
  expectTrueVerdicts("hazards/threads-and-children", { withFresh: false, environment: "newer" }));
