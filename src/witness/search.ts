import { allFinished } from "../judge/execute/pool.js";
import { unique } from "../model/collections.js";
import type { Context } from "../model/context.js";
import { MutsieveError, throwIfAborted } from "../model/errors.js";
import { shortened } from "../model/wording.js";
import { searchArguments } from "../project/project.js";
import type { Results } from "../results/results.js";
import { type Helper, withHelper } from "../system/helper.js";
import type { Session } from "../workspace/session.js";
import { ensureTool } from "../workspace/tools.js";
import type { WorkingCopy } from "../workspace/working-copy.js";
import { type Reply, replySchema, skipped } from "./outcome.js";
import { moduleNames, record, testsToRecord, testsToVary } from "./recording.js";
import { keyOf, requestFor, type Target } from "./target.js";

/** Starting a search process takes as long as this many searches, so fewer do not get their own. */
const MUTANTS_FOR_A_JOB = 4;

export interface Work {
  session: Session;
  results: Results;
  /** The functions that no search may call, as `path:first line`. */
  forbidden: string[];
  jobs: number;
  context: Context;
}

interface SearchHelper {
  name: string;
  start: unknown;
  /** What it needs to know of a mutant, besides what both helpers get. */
  more?(target: Target): object;
  note(target: Target, reply: Reply): void;
}

async function ended({ process }: Helper): Promise<Reply> {
  const lastLine = (await process.ended).output.trim().split("\n").at(-1);
  return skipped(`its process ended${lastLine ? ` (${shortened(lastLine, 200)})` : ""}`);
}

/** A process keeps its runs of the original, so it stays with a function while that has mutants. */
function takeNext(queue: Target[], { owner }: Target): Target | undefined {
  const sibling = queue.findIndex((each) => each.owner === owner);
  return queue.splice(Math.max(sibling, 0), 1)[0];
}

async function serve(copy: WorkingCopy, search: SearchHelper, queue: Target[], context: Context) {
  copy.allow({ writes: [] });
  const options = { ...copy.processOptions(), signal: context.signal };
  try {
    await withHelper(search.name, options, async (helper) => {
      helper.send(search.start);
      for (let target = queue.shift(); target; target = takeNext(queue, target)) {
        helper.send({ ...requestFor(target, copy.root), ...search.more?.(target) });
        search.note(target, (await helper.receive(replySchema)) ?? (await ended(helper)));
      }
    });
  } finally {
    copy.takeEvents();
    copy.restore();
  }
}

async function serveAll({ session, jobs, context }: Work, search: SearchHelper, targets: Target[]) {
  const [workspace, queue] = [await session.workspace(), [...targets]];
  const length = Math.min(jobs, Math.ceil(queue.length / MUTANTS_FOR_A_JOB));
  await allFinished(
    Array.from({ length }, (_, index) => serve(workspace.copy(index), search, queue, context)),
  );
}

/** Such a command may set up anything for its tests, so pytest must not run them without it. */
const isPlainCommand = ({ session }: Work) => session.project.layout.tests.driver === "command";

const argumentsOf = ({ session, results }: Work) =>
  searchArguments(session.project, results.run.pytestArgs);

/** Runs the project's own tests, and variations of them, on the original and on each mutant. */
export async function varyTests(work: Work, targets: Target[], note: SearchHelper["note"]) {
  const { coverage, sources } = work.results;
  if (!coverage) return;
  if (isPlainCommand(work)) {
    for (const target of targets) note(target, skipped("test_command has no single tests"));
    return;
  }
  const modules = moduleNames(work.session.project);
  const tests = new Map(targets.map((each) => [each, testsToVary(coverage, sources, each)]));
  const start = {
    sources: modules,
    arguments: argumentsOf(work),
    forbidden: work.forbidden,
    tests: unique([...tests.values()].flat()),
  };
  const more = (target: Target) => ({
    tests: tests.get(target),
    module: modules[target.mutant.file],
    originalText: target.source.text,
  });
  await serveAll(work, { name: "witness.amplify.main", start, more, note }, targets);
}

async function hypothesisFolders({ project, context }: Session): Promise<string[]> {
  try {
    const { folder } = await ensureTool(project.interpreter, "hypothesis", context);
    return folder ? [folder] : [];
  } catch (error) {
    throwIfAborted(context.signal);
    if (!(error instanceof MutsieveError)) throw error;
    context.onNotice?.("Hypothesis could not be installed, so the search goes on without it.");
    return [];
  }
}

/** Records the tests' calls into the project, and makes others like them with no fixtures. */
export async function makeCalls(
  work: Work,
  targets: Target[],
  note: (target: Target, reply: Reply) => void,
): Promise<void> {
  const inFunctions = targets.filter((target) => {
    if (!target.owner) note(target, skipped("no test or function uses this code"));
    return target.owner;
  });
  if (inFunctions.length === 0) return;
  const { session, results, context } = work;
  const [workspace, toolFolders] = [await session.workspace(), await hypothesisFolders(session)];
  const sources = moduleNames(session.project);
  context.onProgress?.({ stage: "Recording the tests' calls" });
  workspace.copy(0).allow({ writes: results.suite?.writes ?? [] });
  const tests = results.coverage && testsToRecord(results.coverage, results.sources, inFunctions);
  const request = {
    sources,
    tests: isPlainCommand(work) ? [] : tests,
    arguments: argumentsOf(work),
  };
  const recording = await record(workspace.copy(0), request, context);
  const queue = inFunctions.filter((target) => {
    const reached = target.owner && recording?.outside[keyOf(target.mutant.file, target.owner)];
    if (!recording) note(target, skipped("the tests' calls could not be recorded"));
    else if (reached) note(target, skipped(`in the tests, this function reaches ${reached}`));
    return recording && !reached;
  });
  if (!recording) return;
  const start = {
    sources,
    recording,
    modules: unique(queue.flatMap(({ mutant }) => sources[mutant.file] ?? [])),
    forbidden: [...work.forbidden, ...recording.exits],
    path: [...recording.path, ...toolFolders],
  };
  await serveAll(work, { name: "witness.search", start, note }, queue);
}
