import { groupBy } from "../model/collections.js";
import type { JudgedMutant, Status } from "../model/mutant.js";
import type { Sources } from "../store/sources.js";

const SCHEMA_STATUS: Record<Status, string> = {
  killed: "Killed",
  timeout: "Timeout",
  survived: "Survived",
  noCoverage: "NoCoverage",
  accepted: "Ignored",
  skipped: "Ignored",
  pending: "Pending",
};

/** A report in the form of mutation-testing-report-schema. */
export function jsonReport(mutants: readonly JudgedMutant[], sources: Sources): string {
  const files = [...groupBy(mutants, ({ file }) => file)].map(([path, inFile]) => {
    const { text, lines } = sources.get(path);
    const reported = inFile.map(({ id, start, end, replacement, status, verdict }) => ({
      id,
      mutatorName: "mutmut",
      location: { start: lines.position(start), end: lines.position(end) },
      replacement,
      status: SCHEMA_STATUS[status],
      statusReason: verdict?.note,
      killedBy: verdict?.killedBy ? [verdict.killedBy] : undefined,
    }));
    return [path, { language: "python", source: text, mutants: reported }];
  });
  return JSON.stringify({
    schemaVersion: "2",
    thresholds: { high: 80, low: 60 },
    files: Object.fromEntries(files),
  });
}
