import { z } from "zod";
import { killTargets, killWithModel } from "../author/kill-proposals.js";
import { resolveSince } from "../gate/since.js";
import { mutatedFiles } from "../judge/execute/mutation.js";
import { MutsieveError } from "../model/errors.js";
import { isDetected, isSurvivor, type JudgedMutant, type Mutant } from "../model/mutant.js";
import { operation, projectInput } from "../model/operation.js";
import { scoreSchema } from "../model/score.js";
import { testSource, type Witness } from "../model/witness.js";
import { listed } from "../model/wording.js";
import { importLeftovers } from "../mutants/mutmut/import.js";
import { killingDestinations } from "../new-tests/destinations.js";
import { type KillingFile, KillingTests, type MutantFiles } from "../new-tests/killing-tests.js";
import { writeNewFile } from "../new-tests/paths.js";
import { Prover } from "../new-tests/prover.js";
import { withRunner } from "../new-tests/runner.js";
import { TestFileLayout } from "../new-tests/test-files.js";
import { BatchClient } from "../provider/batches.js";
import { Model } from "../provider/model.js";
import { modelInput, networkInput } from "../provider/settings.js";
import { usageSchema } from "../provider/usage.js";
import { type Results, readResults, withResults } from "../results/results.js";
import { tally } from "../results/summary.js";
import {
  choiceInput,
  choiceResult,
  chooseSurvivors,
  isWorthATest,
} from "../results/survivor-choice.js";
import { gapFields, placesInGaps, rankMutants } from "../results/survivor-list.js";
import { rejudge } from "../run/rerun.js";
import { editedSources, searchWitnesses } from "../witness/witnesses.js";
import { type Session, withSession } from "../workspace/session.js";

/** The baseline has not timed the new tests, so only a very long one counts as hung. */
const UNTIMED_SLOWDOWN = 3;

export const killInput = projectInput.extend({
  ...choiceInput,
  ...modelInput,
  ...networkInput,
  dryRun: z.boolean().default(false).describe("Return the tests, and write nothing."),
  includeDoubtful: z
    .boolean()
    .default(false)
    .describe("Also write the tests whose expected value looks like a bug."),
});
export type KillInput = z.input<typeof killInput>;
type Input = z.infer<typeof killInput>;

const testSchema = z.object({
  name: z.string(),
  origin: z.enum(["witness", "model"]),
  kills: z.array(z.string()).describe("The survivors that it was kept for."),
});

export const killResult = z.object({
  files: z.array(z.object({ path: z.string(), text: z.string(), tests: z.array(testSchema) })),
  written: z.boolean().describe("Whether files were written to the project."),
  killed: z.array(z.string()).describe("Survivors that the new tests kill."),
  remaining: z
    .array(z.object({ id: z.string(), reason: z.string(), ...gapFields }))
    .describe("Chosen survivors that no test was kept for."),
  doubtful: z
    .array(z.object({ id: z.string(), doubt: z.string(), test: z.string() }))
    .describe("Tests whose expected value looks like a bug, for a person to check."),
  ...choiceResult,
  scoreBefore: scoreSchema,
  score: scoreSchema.describe("With the new tests. A dry run counts the chosen survivors alone."),
  note: z.string().optional(),
  modelFailure: z.string().optional().describe("Why the model could not be asked for more."),
  usage: usageSchema.optional(),
});
export type KillResult = z.infer<typeof killResult>;

const NEEDS_READING =
  "These tests pin what the code does today, right or wrong. Read them before you commit them.";

function whyNotKilled(mutant: Mutant, tests: KillingTests, witness: Witness | undefined): string {
  const refusal = [...tests.refusals].findLast(([proposal]) => proposal.mutant === mutant);
  if (refusal) return `Its test was not kept. ${refusal[1]}`;
  if (witness?.outcome !== "found") return witness?.description ?? "";
  return witness.doubt ? `Its test may pin a bug. ${witness.doubt}` : "Its test was not kept.";
}

function mutantFiles({ project, sources, coverage }: Results): MutantFiles {
  const destinationOf = killingDestinations(project, sources, coverage);
  return {
    destinationOf: ({ file }, beside) => destinationOf(file, beside),
    mutatedFile: (mutant) => mutatedFiles([mutant], sources),
  };
}

async function prove(session: Session, results: Results, chosen: JudgedMutant[], input: Input) {
  const { project, context } = session;
  const { suite, run } = results;
  if (results.mutants.some(({ id }) => id === input.model)) {
    throw new MutsieveError(
      `--model took the survivor ${input.model} for a model's name.`,
      "Put the survivors before --model.",
    );
  }
  const model = Model.optional(input, context);
  const witnesses = await searchWitnesses(session, results, chosen, { jobs: input.jobs });
  const client = model && new BatchClient(model);
  const options = {
    mayFork: run.runner !== "fresh",
    pytestArgs: run.pytestArgs,
    skip: suite && [...suite.flaky, ...suite.failing],
    writes: suite?.writes,
    confine: model && !input.allowNetwork,
  };
  return withRunner(session, options, async (runner) => {
    runner.setLimits(suite ?? { tests: [], collectSeconds: 10, peakBytes: 0 }, UNTIMED_SLOWDOWN);
    const prover = new Prover(runner, new TestFileLayout(project, context), {
      mustJoinSuite: true,
    });
    const tests = new KillingTests(prover, mutantFiles(results), context);
    await tests.add(
      chosen.flatMap((mutant) => {
        const witness = witnesses.get(mutant.fingerprint);
        if (witness?.outcome !== "found" || (witness.doubt && !input.includeDoubtful)) return [];
        const { example } = witness;
        const source = `${testSource(example)}\n`;
        return { mutant, origin: "witness" as const, source, beside: example.beside };
      }),
    );
    if (client) {
      const alive = rankMutants(results, chosen)
        .filter(({ mutant, rank }) => isWorthATest(rank) && !tests.isKilled(mutant))
        .map(({ mutant }) => mutant);
      await killWithModel(session, client, tests, await killTargets(session, results, alive));
    }
    const files = await tests.finish();
    const reasons = new Map(
      chosen.map((each) => [each, whyNotKilled(each, tests, witnesses.get(each.fingerprint))]),
    );
    const doubtful = chosen.flatMap(({ id, fingerprint }) => {
      const witness = witnesses.get(fingerprint);
      if (witness?.outcome !== "found" || !witness.doubt) return [];
      return { id, doubt: witness.doubt, test: testSource(witness.example) };
    });
    return {
      files,
      reasons,
      doubtful,
      usage: model?.usage,
      modelFailure: client?.failure?.message,
    };
  });
}

async function writeTests(session: Session, input: Input) {
  await importLeftovers(session);
  const results = readResults(session);
  const edited = editedSources(results);
  if (edited.length > 0) {
    throw new MutsieveError(
      `The code has changed since the last run: ${listed(edited)}.`,
      "Run `mutsieve run` first.",
    );
  }
  const since = input.since ? await resolveSince(session, input.since, undefined) : undefined;
  const { chosen, ...choice } = await chooseSurvivors(results, input, since, session.context);
  const proven = await prove(session, results, chosen, input);
  for (const { path, text } of input.dryRun ? [] : proven.files)
    writeNewFile(session.project.root, path, text);
  return { ...proven, ...choice, before: results.mutants };
}

const killedBy = (files: KillingFile[]) =>
  files.flatMap(({ tests }) => tests.flatMap(({ kills }) => kills));

/** Judges the survivors in the functions that got a test, now that the tests are in the project. */
async function judgeAgain(session: Session, files: KillingFile[], jobs: number | undefined) {
  const { mutants, sources } = readResults(session);
  const placeOf = (mutant: Mutant) =>
    `${mutant.file}:${sources.functionOf(mutant)?.firstLine ?? mutant.line}`;
  const places = new Set(killedBy(files).map(placeOf));
  const survivors = mutants.filter((each) => isSurvivor(each.status) && places.has(placeOf(each)));
  await rejudge(session, survivors, jobs);
  return readResults(session).mutants;
}

/** The verdicts that a dry run expects. */
function expectedVerdicts(mutants: JudgedMutant[], files: KillingFile[]): JudgedMutant[] {
  const dead = new Set(killedBy(files));
  return mutants.map((mutant) => (dead.has(mutant) ? { ...mutant, status: "killed" } : mutant));
}

/** Turns witnesses into tests, proves them, and writes them to new files. */
export const kill = operation(killInput, async (input, context): Promise<KillResult> => {
  const { files, reasons, before, ...rest } = await withSession(input, context, (session) =>
    writeTests(session, input),
  );
  const written = !input.dryRun && files.length > 0;
  // A new session, as each sees the project's files as they were when it began.
  const after = written
    ? await withSession(input, context, (session) => judgeAgain(session, files, input.jobs))
    : expectedVerdicts(before, files);
  const dead = new Set(
    after.filter(({ status }) => isDetected(status)).map((each) => each.fingerprint),
  );
  const alive = [...reasons.keys()].filter(({ fingerprint }) => !dead.has(fingerprint));
  const places = await withResults(input, context, (results) => placesInGaps(results, alive));
  return {
    files: files.map((file) => ({
      ...file,
      tests: file.tests.map((test) => ({ ...test, kills: test.kills.map(({ id }) => id) })),
    })),
    written,
    killed: before
      .filter(({ status, fingerprint }) => !isDetected(status) && dead.has(fingerprint))
      .map(({ id }) => id),
    remaining: [...places].map(([mutant, place]) => ({
      id: mutant.id,
      reason: reasons.get(mutant) ?? "",
      ...place,
    })),
    scoreBefore: tally(before).score,
    score: tally(after).score,
    note: files.length > 0 ? NEEDS_READING : undefined,
    ...rest,
  };
});
