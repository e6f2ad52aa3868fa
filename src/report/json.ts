import type { Coverage } from "../judge/plan/reach.js";
import type { Acceptance } from "../model/acceptance.js";
import { groupBy, unique } from "../model/collections.js";
import { endingText } from "../model/endings.js";
import type { JudgedMutant, Status } from "../model/mutant.js";
import { operatorOf } from "../model/operators.js";
import type { RunRecord } from "../model/run.js";
import { VERSION } from "../model/version.js";
import type { Sources } from "../store/sources.js";
import { THRESHOLDS } from "./view.js";

/** The version of what mutsieve adds to the schema. */
export const REPORT_FORMAT = 1;
/** Keeps the report of a huge project within what one string can hold. */
const MOST_COVERING_TESTS = 20_000_000;

const SCHEMA_STATUS: Record<Status, string> = {
  killed: "Killed",
  timeout: "Timeout",
  survived: "Survived",
  noCoverage: "NoCoverage",
  accepted: "Ignored",
  skipped: "Ignored",
  pending: "Pending",
};

export interface JsonInput {
  run: RunRecord;
  mutants: readonly JudgedMutant[];
  sources: Sources;
  coverage: Coverage | undefined;
  acceptances: readonly Acceptance[];
}

function statusReason(mutant: JudgedMutant): string | undefined {
  const { verdict, acceptedBecause } = mutant;
  const reasons = [
    endingText(mutant),
    acceptedBecause && `Accepted: ${acceptedBecause}`,
    verdict?.note,
    verdict?.runner === "mutmut" && "The verdict is mutmut's own.",
    verdict?.stale && "A later change may have altered the verdict.",
  ];
  return reasons.filter(Boolean).join(" ") || undefined;
}

/** Tests are referred to by number, since their names would make up most of the report. */
function numberTests({ mutants, coverage }: JsonInput) {
  const files = new Map(coverage?.suite.tests.map(({ id, file }) => [id, file]));
  const killers = mutants.flatMap(({ verdict }) => verdict?.killedBy ?? []);
  const tests = unique([...files.keys(), ...killers]).map((name, id) => ({ id: String(id), name }));
  const byFile = groupBy(tests, ({ name }) => files.get(name) ?? name.split("::")[0] ?? name);
  return {
    ids: new Map(tests.map(({ id, name }) => [name, id])),
    testFiles: Object.fromEntries([...byFile].map(([file, inFile]) => [file, { tests: inFile }])),
  };
}

/** A report in the form of mutation-testing-report-schema. It holds no time and no absolute path. */
export function jsonReport(input: JsonInput, additions: Record<string, unknown> = {}): string {
  const { run, mutants, sources, coverage, acceptances } = input;
  const { ids, testFiles } = numberTests(input);
  const mostCovering = Math.ceil(MOST_COVERING_TESTS / mutants.length);
  const files = [...groupBy(mutants, ({ file }) => file)].map(([path, inFile]) => {
    const source = sources.get(path);
    const reported = inFile.map((mutant) => {
      const { id, start, end, replacement, status, verdict } = mutant;
      const reach = coverage?.reach(mutant, source);
      return {
        id,
        mutatorName: operatorOf(mutant),
        location: { start: source.lines.position(start), end: source.lines.position(end) },
        replacement,
        status: SCHEMA_STATUS[status],
        statusReason: statusReason(mutant),
        static: reach?.moment === "import" || undefined,
        killedBy: verdict?.killedBy === undefined ? undefined : [ids.get(verdict.killedBy)],
        coveredBy: reach?.covering.slice(0, mostCovering).map((test) => ids.get(test.id)),
        ending: verdict?.ending,
        function: mutant.function,
        fingerprint: mutant.fingerprint,
        acceptedBecause: mutant.acceptedBecause,
      };
    });
    return [path, { language: "python", source: source.text, mutants: reported }];
  });
  return JSON.stringify({
    framework: { name: "mutsieve", version: VERSION, dependencies: { mutmut: run.mutmutVersion } },
    schemaVersion: "2",
    thresholds: THRESHOLDS,
    files: Object.fromEntries(files),
    testFiles,
    mutsieve: {
      format: REPORT_FORMAT,
      operators: run.scope.operators,
      acceptances: acceptances.map(({ fingerprint }) => fingerprint),
      ...additions,
    },
  });
}
