import { listed, plural } from "../model/wording.js";
import type { AuditResult } from "../operations/audit.js";
import { indented, paragraphs, type Style } from "./style.js";
import { leftOutText } from "./trials.js";

const MOST_COVERING = 3;

/** `most` limits each list. */
export function auditText(result: AuditResult, style: Style, most = Infinity): string {
  const { scope, operators, tests, mutants, killed, removable, skippedTests, notMutated } = result;
  const section = (heading: string, lines: string[], advice = "") =>
    lines.length > 0 && [
      `${style.paint("bold", `${heading} (${lines.length}).`)} ${advice}`.trimEnd(),
      ...lines.slice(0, most).map((line) => indented(line)),
      ...(lines.length > most ? [indented(`and ${lines.length - most} more`)] : []),
    ];
  const functions = (isRun: boolean) =>
    removable
      .filter((each) => each.tests > 0 === isRun)
      .map(({ file, line, function: name, tests: count }) =>
        `${file}:${line}  ${name}  ${isRun ? `run by ${plural(count, "test")}` : ""}`.trimEnd(),
      );
  const sections = [
    section(
      "Tests that kill nothing",
      result.killNothing.map(({ test, tried }) =>
        tried > 0
          ? `${test}  passed with ${plural(tried, "mutant")}`
          : `${test}  reaches no mutant`,
      ),
      "Check that they assert on what the project's code does.",
    ),
    section(
      "Tests that kill only by crashing",
      result.onlyCrash.map(({ test, kills }) => `${test}  ${plural(kills, "kill")}`),
      "No mutant failed an assertion of theirs.",
    ),
    section(
      "Tests whose kills others cover",
      result.redundant.map(
        ({ test, kills, coveredBy }) =>
          `${test}  ${plural(kills, "kill")}, also by ${listed(coveredBy, MOST_COVERING)}`,
      ),
      "They may still guard against a bug that no mutant stands for.",
    ),
    section("Functions that tests run, and whose body can be removed unnoticed", functions(true)),
    section("Functions that no test runs", functions(false)),
  ].filter((each) => each !== false);
  const caveats = [
    ...(skippedTests.length > 0 ? [`Skipped, so not audited: ${listed(skippedTests)}.`] : []),
    ...leftOutText(result),
    ...notMutated.slice(0, most).map(({ file, reason }) => `Not mutated: ${file}: ${reason}.`),
  ];
  const measured =
    tests === 0
      ? `No test to audit among ${scope}.`
      : `Audited ${plural(tests, "test function")} (${scope}) with the ${plural(mutants, "mutant")} that they reach (operators: ${operators}, and removed bodies). They kill ${killed}.`;
  return paragraphs(
    ...sections,
    [measured, ...caveats.map((line) => style.paint("yellow", line))],
    tests > 0 &&
      (sections.length > 0
        ? "Nothing was changed or deleted."
        : "Each fails an assertion for some mutant, and makes a kill that no other test does."),
  );
}
