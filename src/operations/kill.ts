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
import { editorFor, writeEditedFiles } from "../new-tests/edited-files.js";
import { InPlaceTests } from "../new-tests/in-place.js";
import { type KillingFile, KillingTests, type MutantFiles } from "../new-tests/killing-tests.js";
import { listingOfTestFiles, writeNewFile } from "../new-tests/paths.js";
import { Prover } from "../new-tests/prover.js";
import { withRunner } from "../new-tests/runner.js";
import { TestFileLayout } from "../new-tests/test-files.js";
import type { TestRunner } from "../new-tests/test-run.js";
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
import { editedSources, searchWitnesses } from "../search/witnesses.js";
import { type Session, withSession } from "../workspace/session.js";

/** The baseline has not timed the new tests, so only a very long one counts as hung. */
const UNTIMED_SLOWDOWN = 3;

export const killInput = projectInput.extend({
  ...choiceInput,
  ...modelInput,
  ...networkInput,
  inPlace: z
    .boolean()
    .default(false)
    .describe("Add assertions to the existing tests, and write no new file."),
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
  files: z.array(
    z.object({
      path: z.string(),
      text: z.string(),
      diff: z.string().optional().describe("For an existing file, what changes in it."),
      tests: z.array(testSchema),
    }),
  ),
  written: z.boolean().describe("Whether files were written to the project."),
  killed: z.array(z.string()).describe("Survivors that the new tests kill."),
  alreadyKilled: z
    .array(z.string())
    .describe(
      "Former survivors that the project's own tests have come to kill since the last run.",
    ),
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

const NO_PLACE = "No existing test has a place for it. Without --in-place, it gets a new file.";

type Witnesses = Map<string, Witness>;

interface Proven {
  files: KillingFile[];
  /** Why the test for a mutant was not kept. */
  refusalOf(mutant: Mutant): string | undefined;
  write(): void;
}

function whyNotKilled(
  refusal: string | undefined,
  witness: Witness | undefined,
  input: Input,
): string {
  if (refusal) return `Its test was not kept. ${refusal}`;
  if (witness?.outcome !== "found") return witness?.description ?? "";
  if (witness.doubt && !input.includeDoubtful) return `Its test may pin a bug. ${witness.doubt}`;
  return input.inPlace && !witness.edit ? NO_PLACE : "Its test was not kept.";
}

function usableWitnesses(chosen: JudgedMutant[], witnesses: Witnesses, input: Input) {
  return chosen.flatMap((mutant) => {
    const witness = witnesses.get(mutant.fingerprint);
    const isUsable = witness?.outcome === "found" && (!witness.doubt || input.includeDoubtful);
    return isUsable ? { mutant, witness } : [];
  });
}
type Found = ReturnType<typeof usableWitnesses>;

function mutantFiles({ project, sources, coverage }: Results): MutantFiles {
  const destinationOf = killingDestinations(project, sources, coverage);
  return {
    destinationOf: ({ file }, beside) => destinationOf(file, beside),
    mutatedFile: (mutant) => mutatedFiles([mutant], sources),
  };
}

async function proveEdits(
  { project, context }: Session,
  results: Results,
  runner: TestRunner,
  found: Found,
): Promise<Proven> {
  const editor = await editorFor(project, context);
  const tests = new InPlaceTests(runner, editor, mutantFiles(results).mutatedFile, context);
  const files = await tests.prove(
    found.flatMap(({ mutant, witness: { edit, existingTest } }) =>
      edit ? { mutant, edit, test: existingTest?.id } : [],
    ),
  );
  return {
    files,
    refusalOf: (mutant) => tests.refusals.get(mutant),
    write: () => writeEditedFiles(project.root, files),
  };
}

async function proveNewFiles(
  session: Session,
  results: Results,
  runner: TestRunner,
  { found, chosen, client }: { found: Found; chosen: JudgedMutant[]; client?: BatchClient },
): Promise<Proven> {
  const { project, context } = session;
  const prover = new Prover(runner, new TestFileLayout(project, context), { mustJoinSuite: true });
  const tests = new KillingTests(prover, mutantFiles(results), context);
  await tests.add(
    found.map(({ mutant, witness: { example } }) => {
      const source = `${testSource(example)}\n`;
      return { mutant, origin: "witness", source, beside: example.beside };
    }),
  );
  if (client) {
    const alive = rankMutants(results, chosen)
      .filter(({ mutant, rank }) => isWorthATest(rank) && !tests.isKilled(mutant))
      .map(({ mutant }) => mutant);
    await killWithModel(session, client, tests, await killTargets(session, results, alive));
  }
  const files = await tests.finish();
  return {
    files,
    refusalOf: (mutant) => [...tests.refusals].findLast(([each]) => each.mutant === mutant)?.[1],
    write() {
      for (const { path, text } of files) writeNewFile(project.root, path, text);
    },
  };
}

async function prove(session: Session, results: Results, chosen: JudgedMutant[], input: Input) {
  const { suite, run } = results;
  if (results.mutants.some(({ id }) => id === input.model)) {
    throw new MutsieveError(
      `--model took the survivor ${input.model} for a model's name.`,
      "Put the survivors before --model.",
    );
  }
  const model = input.inPlace ? undefined : Model.optional(input, session.context);
  const witnesses = await searchWitnesses(session, results, chosen, { jobs: input.jobs });
  const [client, found] = [
    model && new BatchClient(model),
    usableWitnesses(chosen, witnesses, input),
  ];
  const options = {
    mayFork: run.runner !== "fresh",
    pytestArgs: run.pytestArgs,
    skip: suite && [...suite.flaky, ...suite.failing],
    writes: suite?.writes,
    confine: model && !input.allowNetwork,
  };
  const { files, refusalOf, write } = await withRunner(session, options, (runner) => {
    runner.setLimits(suite ?? { tests: [], collectSeconds: 10, peakBytes: 0 }, UNTIMED_SLOWDOWN);
    return input.inPlace
      ? proveEdits(session, results, runner, found)
      : proveNewFiles(session, results, runner, { found, chosen, client });
  });
  if (!input.dryRun) write();
  const reasons = new Map(
    chosen.map((each) => [
      each,
      whyNotKilled(refusalOf(each), witnesses.get(each.fingerprint), input),
    ]),
  );
  const doubtful = chosen.flatMap(({ id, fingerprint }) => {
    const witness = witnesses.get(fingerprint);
    if (witness?.outcome !== "found" || !witness.doubt) return [];
    return { id, doubt: witness.doubt, test: testSource(witness.example) };
  });
  return { files, reasons, doubtful, usage: model?.usage, modelFailure: client?.failure?.message };
}

/** Judges again those that the user's own tests may have killed since, and chooses among the rest. */
async function chooseLiving(session: Session, input: Input) {
  const since = input.since ? await resolveSince(session, input.since, undefined) : undefined;
  const [judged, alreadyKilled] = [new Set<string>(), [] as string[]];
  for (let { ids } = input; ; ) {
    const results = readResults(session);
    const choice =
      ids.length === 0 && input.ids.length > 0
        ? { chosen: [], others: 0 }
        : await chooseSurvivors(results, { ...input, ids }, since, session.context);
    const isStale = ({ verdict, fingerprint }: JudgedMutant) =>
      !judged.has(fingerprint) && (verdict?.stale || results.changedFiles.length > 0);
    const stale = choice.chosen.filter(isStale);
    if (stale.length === 0) return { results, alreadyKilled, ...choice };
    for (const { fingerprint } of stale) judged.add(fingerprint);
    await rejudge(session, stale, input.jobs);
    const dead = readResults(session)
      .mutants.filter(({ status, fingerprint }) => isDetected(status) && judged.has(fingerprint))
      .map(({ id }) => id);
    alreadyKilled.splice(0, alreadyKilled.length, ...dead);
    if (ids.length > 0) ids = choice.chosen.map(({ id }) => id).filter((id) => !dead.includes(id));
  }
}

async function writeTests(session: Session, input: Input) {
  await importLeftovers(session);
  const edited = editedSources(readResults(session));
  if (edited.length > 0) {
    throw new MutsieveError(
      `The code has changed since the last run: ${listed(edited)}.`,
      "Run `mutsieve run` first.",
    );
  }
  const { results, chosen, ...choice } = await chooseLiving(session, input);
  const proven = await prove(session, results, chosen, input);
  const listing = input.inPlace
    ? undefined
    : listingOfTestFiles(session.project, results.run.pytestArgs);
  const unlisted = listing ? proven.files.map(({ path }) => listing(path)) : [];
  return { ...proven, ...choice, unlisted, before: results.mutants };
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

/** The verdicts once the tests are in the suite. */
function expectedVerdicts(mutants: JudgedMutant[], files: KillingFile[]): JudgedMutant[] {
  const dead = new Set(killedBy(files));
  return mutants.map((mutant) => (dead.has(mutant) ? { ...mutant, status: "killed" } : mutant));
}

/** Turns witnesses into tests, proves them, and writes them to new files or to existing ones. */
export const kill = operation(killInput, async (input, context): Promise<KillResult> => {
  const { files, reasons, before, unlisted, ...rest } = await withSession(
    input,
    context,
    (session) => writeTests(session, input),
  );
  const written = !input.dryRun && files.length > 0;
  // A new session, as each sees the project's files as they were when it began.
  const after =
    written && unlisted.length === 0
      ? await withSession(input, context, (session) => judgeAgain(session, files, input.jobs))
      : expectedVerdicts(before, files);
  const dead = new Set(
    after.filter(({ status }) => isDetected(status)).map((each) => each.fingerprint),
  );
  const alive = [...reasons.keys()].filter(({ fingerprint }) => !dead.has(fingerprint));
  const toList =
    unlisted.length > 0
      ? [`The test command names its files, so add ${unlisted.join(" ")} to its arguments.`]
      : [];
  const places = await withResults(input, context, (results) => placesInGaps(results, alive));
  return {
    files: files.map(({ path, text, diff, tests }) => ({
      path,
      text,
      diff,
      tests: tests.map((test) => ({ ...test, kills: test.kills.map(({ id }) => id) })),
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
    note: files.length > 0 ? [NEEDS_READING, ...toList].join(" ") : undefined,
    ...rest,
  };
});
