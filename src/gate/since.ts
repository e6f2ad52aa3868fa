import { relative } from "node:path";
import { groupBy, unique } from "../model/collections.js";
import { identify, isDetected, type Mutant } from "../model/mutant.js";
import type { Since } from "../model/run.js";
import { SourceText } from "../model/source-text.js";
import type { Change } from "../model/unchecked.js";
import { FileRoles } from "../project/file-roles.js";
import { type Changes, changesSince, mergeBase } from "../project/git.js";
import { readBaseline } from "../report/read.js";
import type { Session } from "../workspace/session.js";
import { changedCode, firstChange } from "./changed-code.js";
import { changedTests, fileOf } from "./changed-tests.js";

type Kill = Since["rechecked"][number] & { line?: number };

/** The kills among one file's mutants, under the name that the file has now. */
function killsIn(
  file: string,
  text: string,
  mutants: (Mutant & { killedBy: string | undefined })[],
): Kill[] {
  return identify(file, new SourceText(text), mutants).flatMap(({ fingerprint, line }, index) => {
    const test = mutants[index]?.killedBy;
    return test === undefined ? [] : [{ file, fingerprint, test, line }];
  });
}

function knownKills(
  { store }: Session,
  baseline: string | undefined,
  currentName: (path: string) => string,
): Kill[] {
  const stored = store.mutants.all().map((mutant) => ({
    ...mutant,
    killedBy: isDetected(mutant.status) ? mutant.verdict?.killedBy : undefined,
  }));
  const reported = baseline === undefined ? [] : readBaseline(baseline).files;
  return [
    ...[...groupBy(stored, ({ file }) => file)].flatMap(([path, mutants]) =>
      killsIn(currentName(path), store.sources.read(path)?.text ?? "", mutants),
    ),
    ...reported.flatMap(({ path, text, mutants }) => killsIn(currentName(path), text, mutants)),
    // Once a mutant survives a weakened test, only the last run's record names its old killer.
    ...(store.run.read()?.scope.since?.rechecked ?? []),
  ];
}

/** The edited test files whose earlier kills are unknown, so that none can be judged again. */
function unexplainedTests(
  { project }: Session,
  edited: string[],
  diff: Changes,
  kills: Kill[],
): Change[] {
  const roles = new FileRoles(project.root, project.tree);
  // Kills on the changed lines come from a run of this same change, and say nothing of older code.
  const older = kills.filter(
    ({ file, line = 0 }) =>
      !diff.lines.get(file)?.some(([first, last]) => first <= line && line <= last),
  );
  const withKills = new Set(older.map(({ test }) => fileOf(test)));
  const isKnown = (file: string) =>
    roles.isTestFile(file) ? withKills.has(file) : older.length > 0;
  return edited
    .filter((file) => roles.isTestCode(file) && !isKnown(file))
    .map((file) => ({ ...firstChange(diff, file), kind: "test" }));
}

/** A change that rewrites its own baseline can make its survivors look old. */
function editedBaseline(root: string, baseline: string | undefined, { paths }: Changes): Change[] {
  const file = baseline && relative(root, baseline);
  if (!file || !paths.some(({ before }) => before === file)) return [];
  return [{ file, line: 1, endLine: 1, kind: "setting", reason: "the baseline itself changed" }];
}

/** What has changed since the merge base with `ref`, and the kills made by tests that changed. */
export async function resolveSince(
  session: Session,
  ref: string,
  baseline: string | undefined,
): Promise<Since> {
  const { project, context } = session;
  const commit = mergeBase(project.root, ref);
  const diff = changesSince(project, commit);
  const { paths } = diff;
  const renamed = new Map(paths.map(({ before, after }) => [before, after]));
  const sources = new Set(project.layout.sources);
  const kills = knownKills(session, baseline, (path) => renamed.get(path) ?? path).filter(
    ({ file }) => sources.has(file),
  );
  const killers = unique(kills.map(({ test }) => test));
  const changed = await changedTests(project, commit, paths, killers, context);
  const rechecked = new Map(
    kills
      .filter(({ test }) => changed.tests.has(test))
      .map(({ line: _, ...kill }) => [kill.fingerprint, kill]),
  );
  const { changes, aroundDeletions } = await changedCode(project, commit, diff, context);
  const lines = new Map(diff.lines);
  for (const [file, around] of aroundDeletions)
    lines.set(file, [...(lines.get(file) ?? []), ...around]);
  return {
    ref,
    commit,
    lines: Object.fromEntries(lines),
    rechecked: [...rechecked.values()],
    changes: [
      ...changes,
      ...unexplainedTests(session, changed.files, diff, kills),
      ...editedBaseline(project.root, baseline, diff),
    ],
    isEmpty: paths.length === 0 && lines.size === 0,
    snapshot: project.snapshot,
  };
}
