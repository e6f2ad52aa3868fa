import { groupBy, unique } from "../model/collections.js";
import { identify, isDetected, type Mutant } from "../model/mutant.js";
import type { Since } from "../model/run.js";
import { SourceText } from "../model/source-text.js";
import { changesSince, mergeBase } from "../project/git.js";
import { readBaseline } from "../report/read.js";
import type { Session } from "../workspace/session.js";
import { changedTests } from "./changed-tests.js";

type Kill = Since["rechecked"][number];

/** The kills among one file's mutants, under the name that the file has now. */
function killsIn(
  file: string,
  text: string,
  mutants: (Mutant & { killedBy: string | undefined })[],
): Kill[] {
  return identify(file, new SourceText(text), mutants).flatMap(({ fingerprint }, index) => {
    const test = mutants[index]?.killedBy;
    return test === undefined ? [] : [{ file, fingerprint, test }];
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
    // A mutant that the last run saw survive a weakened test has lost its killer in the store.
    ...(store.run.read()?.scope.since?.rechecked ?? []),
  ];
}

/** What has changed since the merge base with `ref`, and the kills that rest on changed tests. */
export async function resolveSince(
  session: Session,
  ref: string,
  baseline: string | undefined,
): Promise<Since> {
  const { project, context } = session;
  const commit = mergeBase(project.root, ref);
  const { paths, lines } = changesSince(project, commit);
  const renamed = new Map(paths.map(({ before, after }) => [before, after]));
  const sources = new Set(project.layout.sources);
  const kills = knownKills(session, baseline, (path) => renamed.get(path) ?? path).filter(
    ({ file }) => sources.has(file),
  );
  const killers = unique(kills.map(({ test }) => test));
  const changed = await changedTests(project, commit, paths, killers, context);
  const rechecked = new Map(
    kills.filter(({ test }) => changed.has(test)).map((kill) => [kill.fingerprint, kill]),
  );
  return {
    ref,
    commit,
    lines: Object.fromEntries(lines),
    rechecked: [...rechecked.values()],
    snapshot: project.snapshot,
  };
}
