import { allFinished } from "../judge/execute/pool.js";
import { unique } from "../model/collections.js";
import type { Context } from "../model/context.js";
import { shortened } from "../model/wording.js";
import type { Results } from "../results/results.js";
import { type Helper, withHelper } from "../system/helper.js";
import type { Session } from "../workspace/session.js";
import { hostSettings } from "./host.js";
import { testsToVary } from "./nearest-tests.js";
import { concluded, type Outcome, type Reply, replySchema, skipped } from "./outcome.js";
import { isStatic, requestFor, type Target } from "./target.js";

/** Starting a search process takes as long as this many searches, so fewer do not get their own. */
const MUTANTS_FOR_A_JOB = 4;
const COPIES_OF_A_JOB = 3;
/** Working copies have 0, and the user's own runs any. */
const OTHER_HASH_SEED = "4";

export interface Work {
  session: Session;
  results: Results;
  /** The functions that no search may call, as `path:first line`. */
  forbidden: string[];
  jobs: number;
  context: Context;
  note(target: Target, outcome: Outcome): void;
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

/** Searches for each target in turn, in as many processes as are worth starting. */
export async function search(work: Work, targets: Target[]): Promise<void> {
  const { session, results, forbidden, context } = work;
  const { coverage, run } = results;
  const settings = { ...hostSettings(session.project, run.pytestArgs), forbidden };
  // A plain command has no single tests, and its project gets plain calls alone.
  const hasTests = coverage && settings.driver !== "command";
  const tests = new Map(targets.map((each) => [each, hasTests ? testsToVary(coverage, each) : []]));
  const [workspace, queue] = [await session.workspace(), [...targets]];
  const hasStaticMutants = targets.some(isStatic);

  async function serve(job: number): Promise<void> {
    // Each host has its own files and databases: the first, the one in other surroundings, and one
    // that imports a mutant.
    const at = (index: number) => workspace.copy(COPIES_OF_A_JOB * job + index);
    const [copy, other, third] = [at(0), at(1), hasStaticMutants ? at(2) : undefined];
    const copies = third ? [copy, other, third] : [copy, other];
    for (const each of copies) each.allow({ writes: [] });
    const places = {
      elsewhere: other.processOptions({ PYTHONHASHSEED: OTHER_HASH_SEED }),
      spare: third?.processOptions(),
    };
    const options = { ...copy.processOptions(), signal: context.signal };
    try {
      await withHelper("search.witness.main", options, async (helper) => {
        helper.send({ ...settings, ...places, tests: unique([...tests.values()].flat()) });
        for (let target = queue.shift(); target; target = takeNext(queue, target)) {
          const module = settings.sources[target.mutant.file];
          helper.send({ ...requestFor(target, copy.root), module, tests: tests.get(target) });
          const reply = (await helper.receive(replySchema)) ?? (await ended(helper));
          work.note(target, concluded(reply, target.effort));
        }
      });
    } finally {
      for (const each of copies) {
        each.takeEvents();
        each.restore();
      }
    }
  }

  const length = Math.min(work.jobs, Math.ceil(queue.length / MUTANTS_FOR_A_JOB));
  await allFinished(Array.from({ length }, (_, job) => serve(job)));
}
