import { statSync } from "node:fs";
import { z } from "zod";
import { MutsieveError } from "../model/errors.js";
import { identify, type Mutant } from "../model/mutant.js";
import { type OperatorSet, operatorsText } from "../model/operators.js";
import { SourceText } from "../model/source-text.js";
import { isFile, readText } from "../system/files.js";
import { REPORT_FORMAT } from "./json.js";

const MAX_REPORT_BYTES = 400 << 20;
const MAKE_ONE =
  "Make it with `mutsieve run --no-gate`, then `mutsieve report --format json --output FILE`.";

const formatSchema = z.object({ mutsieve: z.object({ format: z.number() }) });

/** Reads one of our JSON reports. `role` says what it is for, such as "baseline". */
export function readReport<T>(path: string, role: string, schema: z.ZodType<T>): T {
  const unusable = (problem: string, fix = MAKE_ONE) =>
    new MutsieveError(`The ${role} ${path} ${problem}.`, fix);
  if (!isFile(path)) throw unusable("does not exist, or is not a file");
  if (statSync(path).size > MAX_REPORT_BYTES)
    throw unusable(`is larger than ${MAX_REPORT_BYTES >> 20} MB`, "Gate the project in parts.");
  const text = readText(path) ?? "";
  let data: unknown;
  try {
    data = JSON.parse(text);
  } catch {
    throw unusable("is not valid JSON");
  }
  const format = formatSchema.safeParse(data).data?.mutsieve.format;
  if (format === undefined) throw unusable("is not a JSON report of mutsieve's");
  if (format > REPORT_FORMAT)
    throw unusable(`comes from a newer mutsieve (format ${format})`, "Upgrade mutsieve.");
  const parsed = schema.safeParse(data);
  if (parsed.success) return parsed.data;
  throw unusable(`is damaged at ${parsed.error.issues[0]?.path.join(".")}`);
}

const positionSchema = z.object({ line: z.int().min(1), column: z.int().min(1) });

const baselineSchema = z.object({
  framework: z.object({ dependencies: z.object({ mutmut: z.string() }) }),
  mutsieve: z.object({
    complete: z.boolean(),
    acceptances: z.array(z.string()),
    operators: z.array(z.string()).optional(),
  }),
  files: z.record(
    z.string(),
    z.object({
      source: z.string(),
      mutants: z.array(
        z.object({
          id: z.string(),
          function: z.string(),
          location: z.object({ start: positionSchema, end: positionSchema }),
          replacement: z.string(),
          status: z.enum(["Killed", "Timeout", "Survived", "NoCoverage", "Ignored", "Pending"]),
          acceptedBecause: z.string().optional(),
          killedBy: z.array(z.string()).optional(),
        }),
      ),
    }),
  ),
  testFiles: z.record(
    z.string(),
    z.object({ tests: z.array(z.object({ id: z.string(), name: z.string() })) }),
  ),
});

export interface EarlierMutant extends Mutant {
  outcome: "detected" | "survived" | "accepted" | "unjudged";
  killedBy: string | undefined;
}

export interface BaselineReport {
  mutmutVersion: string;
  operators: OperatorSet;
  /** Whether it has an up-to-date verdict for every mutant of the project. */
  isComplete: boolean;
  /** The fingerprints that the file of acceptances held. */
  acceptances: string[];
  files: { path: string; text: string; mutants: EarlierMutant[] }[];
}

const OUTCOMES = {
  Killed: "detected",
  Timeout: "detected",
  Survived: "survived",
  NoCoverage: "survived",
  Ignored: "unjudged",
  Pending: "unjudged",
} as const;

export function readBaseline(path: string): BaselineReport {
  const { framework, mutsieve, files, testFiles } = readReport(path, "baseline", baselineSchema);
  const tests = Object.values(testFiles).flatMap((file) => file.tests);
  const testNames = new Map(tests.map(({ id, name }) => [id, name]));
  return {
    mutmutVersion: framework.dependencies.mutmut,
    operators: mutsieve.operators,
    isComplete: mutsieve.complete,
    acceptances: mutsieve.acceptances,
    files: Object.entries(files).map(([file, { source: text, mutants }]) => {
      const source = new SourceText(text);
      const patches = mutants.map(({ id, function: name, replacement, location }) => ({
        id,
        function: name,
        replacement,
        start: source.offset(location.start),
        end: source.offset(location.end),
      }));
      const earlier = identify(file, source, patches).map((mutant, index): EarlierMutant => {
        const { status = "Pending", acceptedBecause, killedBy } = mutants[index] ?? {};
        return {
          ...mutant,
          outcome: acceptedBecause === undefined ? OUTCOMES[status] : "accepted",
          killedBy: testNames.get(killedBy?.[0] ?? ""),
        };
      });
      return { path: file, text, mutants: earlier };
    }),
  };
}

/** Refuses a baseline of other operators, against which old code would look new or new code old. */
export function readBaselineFor(path: string, operators: OperatorSet): BaselineReport {
  const baseline = readBaseline(path);
  const [then, now] = [operatorsText(baseline.operators), operatorsText(operators)];
  if (then === now) return baseline;
  throw new MutsieveError(
    `The baseline ${path} was made with --operators ${then}, and this run uses ${now}. Their mutants cannot be compared.`,
    `Run with --operators ${then}, or take the baseline again with --operators ${now}.`,
  );
}
