import { test } from "vitest";
import { expectTrueVerdicts, fixturesIn } from "../../support/expected.js";

// Starting Django again for each mutant would take half a minute.
test.each(fixturesIn("hazards"))("%s gets its right verdicts", (fixture) =>
  expectTrueVerdicts(fixture, { withFresh: !fixture.includes("django") }),
);

test("threads and children are traced by sys.monitoring too", () =>
  expectTrueVerdicts("hazards/threads-and-children", { withFresh: false, environment: "newer" }));
