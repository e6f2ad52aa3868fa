import { posix } from "node:path";
import { XMLBuilder } from "fast-xml-parser";
import { groupBy } from "../model/collections.js";
import { endingText } from "../model/endings.js";
import { isDetected, type JudgedMutant } from "../model/mutant.js";
import { attribute, markup } from "./escape.js";
import { outcomeOf, type ReportedSurvivor, survivorDescription, type View } from "./view.js";

interface Case {
  mutant: JudgedMutant;
  outcome?: { tag: "failure" | "skipped"; message: string; text?: string };
}

function outcome(mutant: JudgedMutant, survivor: ReportedSurvivor | undefined): Case["outcome"] {
  if (isDetected(mutant.status)) return undefined;
  if (survivor?.isKnown) return { tag: "skipped", message: "survived in the baseline too" };
  if (survivor)
    return { tag: "failure", message: outcomeOf(mutant), text: survivorDescription(survivor) };
  const { status, acceptedBecause } = mutant;
  return { tag: "skipped", message: acceptedBecause ? `accepted: ${acceptedBecause}` : status };
}

function totals(name: string, cases: Case[]) {
  const count = (tag: string) => cases.filter((each) => each.outcome?.tag === tag).length;
  const [failures, skipped] = [count("failure"), count("skipped")];
  return { name, tests: cases.length, failures, errors: 0, skipped };
}

function testCase(folder: string, { mutant, outcome: ending }: Case) {
  const { id, file, line } = mutant;
  return {
    $: { name: id, classname: file, file: posix.join(folder, file), line },
    ...(ending && { [ending.tag]: { $: { message: ending.message }, "#text": ending.text ?? "" } }),
    "system-out": endingText(mutant),
  };
}

const builder = new XMLBuilder({
  attributesGroupName: "$",
  attributeNamePrefix: "",
  ignoreAttributes: false,
  suppressBooleanAttributes: false,
  suppressEmptyNode: true,
  format: true,
  // The library's own escaping lets through the control characters that XML forbids.
  processEntities: false,
  tagValueProcessor: (_, value) => markup(String(value)),
  attributeValueProcessor: (_, value) => attribute(String(value)),
});

/** One test case for each mutant. A survivor is a failure. */
export function junitReport({ mutants, survivors, folder, partial }: View): string {
  const reported = new Map(survivors.map((each) => [each.mutant.fingerprint, each]));
  const cases = mutants.map((mutant) => ({
    mutant,
    outcome: outcome(mutant, reported.get(mutant.fingerprint)),
  }));
  const testsuite = [...groupBy(cases, ({ mutant }) => mutant.file)].map(([file, inFile]) => ({
    $: totals(file, inFile),
    properties: partial && { property: { $: { name: "partial", value: partial.message } } },
    testcase: inFile.map((each) => testCase(folder, each)),
  }));
  const xml = builder.build({ testsuites: { $: totals("mutsieve", cases), testsuite } });
  return `<?xml version="1.0" encoding="UTF-8"?>\n${xml.trimEnd()}`;
}
