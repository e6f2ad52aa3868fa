import { z } from "zod";
import { groupBy } from "../model/collections.js";
import { MutsieveError } from "../model/errors.js";
import { isSurvivor, type JudgedMutant, type Mutant } from "../model/mutant.js";
import { parseOperators } from "../model/operators.js";
import { functionAt, type SourceFile } from "../model/outline.js";
import { changedLines, patchDiff } from "../model/patch.js";
import { countStatuses, countsSchema, scoreSchema } from "../model/score.js";
import { SourceText } from "../model/source-text.js";
import type { Test } from "../model/suite.js";
import { testSource } from "../model/witness.js";
import { shortened } from "../model/wording.js";
import { importName } from "../project/layout.js";
import { readOutlines } from "../project/outlines.js";
import type { ProjectFiles } from "../project/project.js";
import { nearestTests } from "../results/nearest-test.js";
import { readResults } from "../results/results.js";
import { tally } from "../results/summary.js";
import { isWorthATest } from "../results/survivor-choice.js";
import {
  describeGap,
  ensureRanks,
  mutantSchema,
  rankEntries,
  survivorSchema,
} from "../results/survivor-list.js";
import { searchWitnesses } from "../search/witnesses.js";
import type { Session } from "../workspace/session.js";
import { mutantsOfFile } from "./file-mutants.js";
import { type KillTarget, killTargets } from "./kill-proposals.js";

const SEARCH_SECONDS = 15;
const LONGEST_DIFF = 600;

export const fileGapsSchema = z.object({
  hasTests: z.boolean(),
  score: scoreSchema,
  counts: countsSchema,
  functions: z
    .array(
      z.object({ name: z.string(), line: z.number(), mutants: z.number(), undetected: z.number() }),
    )
    .describe("Those with undetected mutants, in the order in which to work on them."),
  gaps: z
    .array(
      survivorSchema.extend({
        whatToTest: z.string().optional(),
        test: z.string().optional().describe("A test that kills it, from its witness."),
      }),
    )
    .describe("Most material first. Survivors that one test would kill are one gap."),
  totalGaps: z.number(),
  mutants: z.array(mutantSchema).describe("The first few, when there are no tests to judge them."),
});
export type FileGaps = z.infer<typeof fileGapsSchema>;

export interface Reviewed {
  source: SourceFile;
  fileGaps: FileGaps;
  /** `others`, and then the listed mutants that are worth a test and have no witness. */
  unexplained(others: JudgedMutant[]): Promise<KillTarget[]>;
  whatToTest(mutant: JudgedMutant): string;
}

/** The operators of a review: all by default, or mutmut's alone under mutmut's own runner. */
export function reviewOperators({ settings }: ProjectFiles): string | string[] {
  return settings.operators ?? (settings.runner === "mutmut" ? "mutmut" : "all");
}

function byFunction(source: SourceFile, all: readonly Mutant[], undetected: readonly Mutant[]) {
  const everyOne = groupBy(all, (mutant) => mutant.function);
  return [...groupBy(undetected, (mutant) => mutant.function)].map(([name, own]) => ({
    name,
    line: functionAt(source.outline, own[0]?.line ?? 0)?.defLine ?? 1,
    mutants: everyOne.get(name)?.length ?? 0,
    undetected: own.length,
  }));
}

/** The first mutant of each line comes before the second of any, so a short list covers many lines. */
function oneLineAtATime<T>(items: readonly T[], lineOf: (item: T) => number): T[] {
  const firsts = new Set([...groupBy(items, lineOf).values()].map(([first]) => first));
  return [
    ...items.filter((item) => firsts.has(item)),
    ...items.filter((item) => !firsts.has(item)),
  ];
}

/** Says what to test for a mutant with no witness. `near` is the test to start from. */
function adviceFor(source: SourceFile, mutant: JudgedMutant, near?: Test): string {
  const { before, after } = changedLines(new SourceText(source.text), mutant);
  const quoted = (code: string) => `\`${shortened(code.trim().replace(/\s+/g, " "), 80)}\``;
  const use = mutant.function ? `Call ${mutant.function}` : "Use the module";
  const advice =
    mutant.status === "noCoverage"
      ? `${use} so that ${quoted(before)} runs, and assert on its effect.`
      : `${use} so that ${quoted(before)} and ${quoted(after.trim() || "pass")} have different effects, and assert on the first.`;
  return near ? `${advice} Start from ${near.id}.` : advice;
}

/** The gaps of a file that has just been run, from its stored verdicts. */
export async function gapsOfTestedFile(
  session: Session,
  path: string,
  limit: number,
): Promise<Reviewed> {
  const before = readResults(session);
  const mutants = before.mutants.filter(({ file }) => file === path);
  const survivors = mutants.filter(({ status }) => isSurvivor(status));
  await ensureRanks(before, session.context);
  const searched = rankEntries(before, survivors, true)
    .slice(0, limit)
    .map(({ mutant }) => mutant);
  const witnesses = await searchWitnesses(session, before, searched, { seconds: SEARCH_SECONDS });
  const results = readResults(session);
  const ranked = rankEntries(results, survivors, true);
  const source = results.sources.get(path);
  const whatToTest = (mutant: JudgedMutant) =>
    adviceFor(source, mutant, nearestTests(results, mutant)[0]);
  const advice = (mutant: JudgedMutant) => {
    const witness = witnesses.get(mutant.fingerprint);
    return witness?.outcome === "found"
      ? { whatToTest: witness.description, test: testSource(witness.example) }
      : { whatToTest: whatToTest(mutant) };
  };
  const fileGaps = {
    hasTests: true,
    ...tally(mutants),
    functions: byFunction(
      source,
      mutants,
      ranked.flatMap(({ mutant, others }) => [mutant, ...others]),
    ),
    gaps: ranked.slice(0, limit).map((gap) => ({
      ...describeGap(results, gap),
      ...(isWorthATest(gap.rank) && advice(gap.mutant)),
    })),
    totalGaps: ranked.length,
    mutants: [],
  };
  const open = ranked
    .slice(0, limit)
    .filter(
      ({ mutant, rank }) =>
        isWorthATest(rank) && witnesses.get(mutant.fingerprint)?.outcome !== "found",
    )
    .map(({ mutant }) => mutant);
  return {
    source,
    fileGaps,
    whatToTest,
    unexplained: (others) => killTargets(session, results, [...others, ...open]),
  };
}

/** With no tests there is nothing to judge or to store, so the mutants are only made and listed. */
export async function gapsOfUntestedFile(
  session: Session,
  path: string,
  limit: number,
): Promise<Reviewed> {
  const { project, context } = session;
  const workspace = await session.workspace();
  const { files, problems } = await readOutlines(project, workspace.base, [path], context);
  const [source] = files;
  if (!source)
    throw new MutsieveError(`${path} cannot be mutated: ${problems[0]?.problem}.`, "Correct it.");
  const mutants = await mutantsOfFile(session, source, parseOperators(reviewOperators(project)));
  const functions = byFunction(source, mutants, mutants).sort((a, b) => b.mutants - a.mutants);
  const ordered = functions.flatMap(({ name }) => mutants.filter((each) => each.function === name));
  const text = new SourceText(source.text);
  const shown = oneLineAtATime(ordered, ({ line }) => line).slice(0, limit);
  const status = "pending" as const;
  const fileGaps = {
    hasTests: false,
    score: null,
    counts: countStatuses(mutants.map(() => ({ status }))),
    functions,
    gaps: [],
    totalGaps: 0,
    mutants: shown.map((mutant) => ({
      id: mutant.id,
      file: path,
      line: mutant.line,
      function: mutant.function,
      status,
      diff: shortened(patchDiff(text, mutant), LONGEST_DIFF),
    })),
  };
  const module = importName(project.layout, path);
  return {
    source,
    fileGaps,
    whatToTest: (mutant) => adviceFor(source, mutant),
    unexplained: async (others) =>
      [...others, ...shown].map((mutant) => ({ mutant, source, module })),
  };
}
