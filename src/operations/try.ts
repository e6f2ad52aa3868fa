import { z } from "zod";
import { fileOf, writtenTests } from "../gate/changed-tests.js";
import { unique } from "../model/collections.js";
import { MutsieveError } from "../model/errors.js";
import { endingSchema, methodSchema } from "../model/evidence.js";
import { isDetected, type Status, type Verdict, verdictStatusSchema } from "../model/mutant.js";
import { operation, projectInput } from "../model/operation.js";
import { testFamily } from "../model/suite.js";
import { shortened } from "../model/wording.js";
import {
  changeDiff,
  type FileChange,
  onlyPatch,
  type Resolved,
  resolveChanges,
} from "../mutants/custom/changes.js";
import { asReplacement, customMutantSchema, editsOf } from "../mutants/custom/edits.js";
import { revertingEdits } from "../mutants/custom/revert.js";
import { readSavedMutants, SAVED_FILE, saveMutants } from "../mutants/custom/saved-file.js";
import { type Commit, readCommit } from "../project/git.js";
import { failuresWith, judgeChanges, leftOutTests, type Trial, withTrial } from "../run/trial.js";
import { type Session, withSession } from "../workspace/session.js";

const MOST = { mutants: 1000, explained: 10, diffCharacters: 1200, failureCharacters: 500 };

export const tryInput = projectInput.extend({
  mutants: z.array(customMutantSchema).max(MOST.mutants).default([]),
  revert: z
    .string()
    .regex(/^[^\0]+$/, "expected a commit")
    .optional()
    .describe("A commit whose changes to the sources are undone, as one more mutant."),
  save: z.boolean().default(false).describe(`Add them to ${SAVED_FILE}, to count in every run.`),
  explain: z.boolean().default(true).describe("Get the test's message for the first kills."),
  jobs: z.int().min(1).max(1024).optional(),
  skipFailing: z.boolean().optional(),
  pytestArgs: z.array(z.string()).default([]),
});
export type TryInput = z.input<typeof tryInput>;

const triedSchema = z.object({
  name: z.string().optional(),
  status: z.enum([...verdictStatusSchema.options, "invalid"]),
  problem: z.string().optional().describe("Why an invalid one is no mutant, and what to do."),
  file: z.string().optional().describe("With `line`, where it first differs."),
  line: z.number().optional(),
  diff: z.string().optional(),
  killedBy: z.string().optional(),
  method: methodSchema.optional(),
  ending: endingSchema.optional(),
  failure: z.string().optional().describe("What the test command said of the killer."),
  note: z.string().optional(),
  commitTests: z
    .array(z.object({ test: z.string(), fails: z.boolean() }))
    .optional()
    .describe("For `revert`, the tests that the commit added or changed."),
  saved: z.boolean().optional(),
});
type Tried = z.infer<typeof triedSchema>;

export const tryResult = z.object({
  mutants: z.array(triedSchema).describe("In the order given, with `revert` last."),
  flakyTests: z.array(z.string()),
  failingTests: z.array(z.string()).describe("Tests left out because they fail with no mutant."),
});
export type TryResult = z.infer<typeof tryResult>;

interface Entry {
  resolved: Resolved;
  tried: Tried;
}

function describe(name: string | undefined, resolved: Resolved): Tried {
  if (!Array.isArray(resolved)) return { name, status: "invalid", problem: resolved.message };
  const [first] = resolved;
  const diffs = resolved.map(
    (change) => (resolved.length > 1 ? `${change.path}\n` : "") + changeDiff(change),
  );
  return {
    ...{ name, status: "skipped", file: first?.path },
    line: first?.before.position(first.patch.start).line,
    diff: shortened(diffs.join("\n"), MOST.diffCharacters),
  };
}

const changesOf = ({ resolved }: Entry): FileChange[] => (Array.isArray(resolved) ? resolved : []);

function withVerdict(tried: Tried, verdict: Verdict | undefined): Tried {
  const { status = "skipped", killedBy, method, ending, note } = verdict ?? {};
  return { ...tried, status, killedBy, method, ending, note };
}

/** pytest's `E` lines, or else the end of what it said. */
function gist(message: string): string {
  const lines = message.trim().split("\n");
  const errors = lines.filter((line) => /^E\s/.test(line)).map((line) => line.slice(1).trim());
  return shortened(
    (errors.length > 0 ? errors : lines.slice(-3)).join("\n"),
    MOST.failureCharacters,
  );
}

async function explainKills({ pool }: Trial, entries: Entry[]): Promise<void> {
  const kills = entries.filter(({ tried }) => tried.status === "killed" && tried.killedBy);
  await pool.drain(kills.slice(0, MOST.explained), async (worker, entry) => {
    pool.context.onProgress?.({ stage: "Reading the failures" });
    const [failure] = await failuresWith(worker, changesOf(entry), [entry.tried.killedBy ?? ""]);
    entry.tried.failure = failure && gist(failure.message);
  });
}

/** Whether each test function that a commit added or changed fails once the commit is undone. */
async function commitTests(
  { project, context }: Session,
  trial: Trial,
  commit: Commit,
  entry: Entry,
) {
  const all = trial.baseline.suite.tests
    .map(({ id }) => id)
    .filter((id) => !trial.pool.skip.has(id));
  const between = { from: commit.parent, to: commit.id, paths: commit.paths };
  const tests = await writtenTests(project, between, all, context);
  const families = unique(tests.map(testFamily));
  const failures =
    families.length > 0 && isDetected(entry.tried.status as Status)
      ? await failuresWith(trial.pool.worker(), changesOf(entry), families)
      : [];
  const failed = new Set(failures.map(({ test }) => testFamily(test)));
  return families.map((test) => ({
    test,
    fails: failed.has(test) || failed.has(fileOf(test)) || failed.has(""),
  }));
}

function save(root: string, entries: Entry[]): void {
  const saved = entries.flatMap(({ resolved, tried }) => {
    const change = onlyPatch(resolved);
    tried.saved = change !== undefined;
    return change
      ? { name: tried.name, ...asReplacement(change.path, change.before, change.patch) }
      : [];
  });
  if (saved.length > 0) saveMutants(root, saved);
}

function noneValid(entries: Entry[]): MutsieveError {
  const [only] = entries;
  if (entries.length === 1 && only?.resolved instanceof MutsieveError) return only.resolved;
  const problems = entries.map(
    ({ tried }, index) => `Mutant ${index + 1}: ${tried.problem?.replace("\n", " ")}`,
  );
  return new MutsieveError(
    ["There is no mutant to try.", ...problems.slice(0, MOST.explained)].join("\n"),
    "Give a unified diff, a file with its old and new text, or a commit to revert.",
  );
}

/** Judges the user's own mutants in a working copy. The stored results stay as they are. */
export const tryMutants = operation(tryInput, (input, context) =>
  withSession(input, context, async (session): Promise<TryResult> => {
    const { project } = session;
    if (input.save) readSavedMutants(project.root);
    const commit = input.revert === undefined ? undefined : readCommit(project.root, input.revert);
    const given = [
      ...input.mutants.map((mutant) => ({ name: mutant.name, edits: () => editsOf(mutant) })),
      ...(commit
        ? [
            {
              name: `revert ${commit.shortId} ${commit.subject}`,
              edits: () => revertingEdits(project, commit),
            },
          ]
        : []),
    ];
    const { base } = await session.workspace();
    const all = await resolveChanges(
      project,
      base,
      given.map(({ edits }) => edits),
      context,
    );
    const entries = all.map((resolved, index) => ({
      resolved,
      tried: describe(given[index]?.name, resolved),
    }));
    const valid = entries.filter(({ tried }) => tried.status !== "invalid");
    if (valid.length === 0) throw noneValid(entries);
    return withTrial(session, input, async (trial) => {
      const verdicts = await judgeChanges(trial, valid.map(changesOf));
      for (const [index, entry] of valid.entries())
        entry.tried = withVerdict(entry.tried, verdicts[index]);
      if (input.explain) await explainKills(trial, valid);
      const last = entries.at(-1);
      if (commit && last && valid.includes(last))
        last.tried.commitTests = await commitTests(session, trial, commit, last);
      if (input.save) save(project.root, valid);
      return { mutants: entries.map(({ tried }) => tried), ...leftOutTests(trial) };
    });
  }),
);
