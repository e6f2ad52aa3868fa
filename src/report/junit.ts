import { posix } from "node:path";
import { groupBy } from "../model/collections.js";
import { isDetected, type JudgedMutant } from "../model/mutant.js";
import { attribute, markup } from "./escape.js";
import { outcomeOf, plainAccount, type ReportedSurvivor, type View } from "./view.js";

interface Case {
  mutant: JudgedMutant;
  outcome?: { tag: "failure" | "skipped"; message: string; text?: string };
}

function attributes(values: Record<string, string | number>): string {
  return Object.entries(values)
    .map(([name, value]) => ` ${name}="${attribute(String(value))}"`)
    .join("");
}

function outcome(mutant: JudgedMutant, survivor: ReportedSurvivor | undefined): Case["outcome"] {
  if (isDetected(mutant.status)) return undefined;
  if (survivor?.isKnown) return { tag: "skipped", message: "survived in the baseline too" };
  if (survivor) return { tag: "failure", message: outcomeOf(mutant), text: plainAccount(survivor) };
  const { status, acceptedBecause } = mutant;
  return { tag: "skipped", message: acceptedBecause ? `accepted: ${acceptedBecause}` : status };
}

function totals(name: string, cases: Case[]): string {
  const count = (tag: string) => cases.filter((each) => each.outcome?.tag === tag).length;
  const [failures, skipped] = [count("failure"), count("skipped")];
  return attributes({ name, tests: cases.length, failures, errors: 0, skipped });
}

function testCase(folder: string, { mutant, outcome: ending }: Case): string {
  const { id, file, line } = mutant;
  const head = `    <testcase${attributes({ name: id, classname: file, file: posix.join(folder, file), line })}`;
  if (!ending) return `${head}/>`;
  const { tag, message, text = "" } = ending;
  return `${head}><${tag}${attributes({ message })}>${markup(text)}</${tag}></testcase>`;
}

/** One test case for each mutant. A survivor is a failure. */
export function junitReport({ mutants, survivors, folder }: View): string {
  const reported = new Map(survivors.map((each) => [each.mutant.fingerprint, each]));
  const cases = mutants.map((mutant) => ({
    mutant,
    outcome: outcome(mutant, reported.get(mutant.fingerprint)),
  }));
  const suites = [...groupBy(cases, ({ mutant }) => mutant.file)].flatMap(([file, inFile]) => [
    `  <testsuite${totals(file, inFile)}>`,
    ...inFile.map((each) => testCase(folder, each)),
    "  </testsuite>",
  ]);
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites${totals("mutsieve", cases)}>`,
    ...suites,
    "</testsuites>",
  ].join("\n");
}
