import { relative } from "node:path";
import { unique } from "../model/collections.js";
import type { Since } from "../model/run.js";
import type { CodeChange } from "../model/unchecked.js";
import { type Changes, changesSince, mergeBase } from "../project/git.js";
import type { Session } from "../workspace/session.js";
import { type Base, baseKills, type Rerun } from "./base-kills.js";
import { changedCode, firstChange } from "./changed-code.js";
import { changedTests, fileOf } from "./changed-tests.js";
import { type Kill, reportedKills, SOME_TEST, storedKills } from "./kills.js";

/** The kills that changed tests made, and the edited files for which those are not all known. */
async function killsOfChangedTests(
  session: Session,
  base: Base,
  baseline: string | undefined,
  rerun: Rerun | undefined,
): Promise<{ kills: Kill[]; unexplained: string[] }> {
  const { project, store, context } = session;
  const changesTo = (kills: Kill[]) => {
    const tests = unique(kills.map(({ test }) => test)).filter((test) => test !== SOME_TEST);
    return changedTests(project, base.commit, base.paths, tests, context);
  };
  const known = [
    ...storedKills(store, base.renames),
    ...(baseline === undefined ? [] : reportedKills(baseline, base.renames)),
    // Once a mutant survives a weakened test, only the last run's record names its old killer.
    ...(store.run.read()?.scope.since?.rechecked ?? []),
  ];
  const { tests, files, testFiles } = await changesTo(known);
  const likely = known.filter(({ test }) => tests.has(test));
  if (testFiles.length === 0) return { kills: likely, unexplained: [] };
  // The known kills may be of another commit, or of only a part of the project.
  const exact = rerun && (await baseKills(session, base, testFiles, rerun));
  if (!exact) return { kills: likely, unexplained: files };
  const changed = (await changesTo(exact)).tests;
  const kills = [
    ...likely.filter(({ test }) => !testFiles.includes(fileOf(test))),
    ...exact.filter(({ test }) => test === SOME_TEST || changed.has(test)),
  ];
  return { kills, unexplained: [] };
}

/** A change that rewrites its own baseline can make its survivors look old. */
function editedBaseline(
  root: string,
  baseline: string | undefined,
  { paths }: Changes,
): CodeChange[] {
  const file = baseline && relative(root, baseline);
  if (!file || !paths.some(({ before }) => before === file)) return [];
  return [{ file, line: 1, endLine: 1, kind: "setting", reason: "the baseline itself changed" }];
}

/**
 * What has changed since the merge base with `ref`, and the kills made by tests that changed.
 * Without `rerun`, those come only from the stored results and the baseline.
 */
export async function resolveSince(
  session: Session,
  ref: string,
  baseline: string | undefined,
  rerun?: Rerun,
): Promise<Since> {
  const { project, context } = session;
  const commit = mergeBase(project.root, ref);
  const diff = changesSince(project, commit);
  const { paths } = diff;
  const renames = new Map(
    paths.flatMap(({ before, after }) =>
      before && after && before !== after ? [[before, after]] : [],
    ),
  );
  const base = { commit, paths, renames };
  const { kills, unexplained } = await killsOfChangedTests(session, base, baseline, rerun);
  const sources = new Set(project.layout.sources);
  const rechecked = new Map(
    kills.filter(({ file }) => sources.has(file)).map((kill) => [kill.fingerprint, kill]),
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
      ...unexplained.map((file): CodeChange => ({ ...firstChange(diff, file), kind: "test" })),
      ...editedBaseline(project.root, baseline, diff),
    ],
    isEmpty: paths.length === 0 && lines.size === 0,
    snapshot: project.snapshot,
  };
}
