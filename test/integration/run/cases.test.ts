import { test } from "vitest";
import { expectTrueVerdicts, fixturesIn } from "../../support/expected.js";

test.each(fixturesIn("cases"))("%s gets its right verdicts", (fixture) =>
  expectTrueVerdicts(fixture, { withFresh: false }),
);
