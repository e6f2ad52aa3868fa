import type { Tier } from "../model/rank.js";
import { VERSION } from "../model/version.js";
import { urlPath } from "./links.js";
import { type ReportedSurvivor, survivorDescription, type View } from "./view.js";

/** GitHub refuses a SARIF run with more results. */
const MOST_RESULTS = 25_000;

const LEVELS: Record<Tier, string> = {
  material: "warning",
  uncertain: "warning",
  cosmetic: "note",
  "likely equivalent": "note",
};

const RULES = [
  {
    id: "survived",
    name: "SurvivingMutant",
    shortDescription: { text: "No test notices this change" },
    fullDescription: { text: "The tests run this code, and still pass when it is changed." },
    help: { text: "Add a test that fails with the change, or record it with `mutsieve accept`." },
  },
  {
    id: "noCoverage",
    name: "UncoveredMutant",
    shortDescription: { text: "No test runs this code" },
    fullDescription: { text: "No test runs this code, so none would notice a change to it." },
    help: { text: "Add a test that runs the code and checks what it does." },
  },
];

/** In a SARIF message, square brackets make a link and braces a placeholder. */
const literal = (text: string) => text.replace(/[[\]]/g, "\\$&").replace(/[{}]/g, "$&$&");

function result({ sources, folder, hasBaseline }: View, survivor: ReportedSurvivor) {
  const { mutant, rank, isKnown } = survivor;
  const { lines } = sources.get(mutant.file);
  const [start, end] = [lines.position(mutant.start), lines.position(mutant.end)];
  const uri = urlPath(folder, mutant.file);
  const region = {
    startLine: start.line,
    startColumn: start.column,
    endLine: end.line,
    endColumn: end.column,
  };
  const baselineState = isKnown ? "unchanged" : "new";
  return {
    ruleId: mutant.status,
    level: LEVELS[rank.tier],
    rank: rank.score,
    message: { text: literal(survivorDescription(survivor)) },
    locations: [
      { physicalLocation: { artifactLocation: { uri, uriBaseId: "%SRCROOT%" }, region } },
    ],
    // GitHub computes primaryLocationLineHash itself, from the line's text.
    partialFingerprints: { "mutsieve/v1": mutant.fingerprint },
    baselineState: hasBaseline ? baselineState : undefined,
    properties: { mutant: mutant.id, tier: rank.tier },
  };
}

/** SARIF 2.1.0, with one result for each survivor. */
export function sarifReport(view: View): string {
  return JSON.stringify({
    version: "2.1.0",
    runs: [
      {
        tool: { driver: { name: "mutsieve", version: VERSION, rules: RULES } },
        invocations: view.partial && [
          {
            executionSuccessful: true,
            toolExecutionNotifications: [{ message: { text: view.partial.message } }],
          },
        ],
        columnKind: "utf16CodeUnits",
        results: view.survivors.slice(0, MOST_RESULTS).map((each) => result(view, each)),
      },
    ],
    $schema: "https://json.schemastore.org/sarif-2.1.0.json",
  });
}
