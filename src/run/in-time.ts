import type { Baseline } from "../judge/baseline/baseline.js";
import type { Pool } from "../judge/execute/pool.js";
import { needsJudging } from "../judge/plan/reuse.js";
import { Timeline } from "../judge/plan/timeline.js";
import type { JudgedMutant } from "../model/mutant.js";
import type { Catalog } from "../mutants/catalog.js";
import { readResults } from "../results/results.js";
import type { Session } from "../workspace/session.js";
import { byPriority } from "./priority.js";
import { recentEdits } from "./recent-edits.js";
import type { Request } from "./request.js";
import { type Pace, roundSize, rounds } from "./rounds.js";
import { judge } from "./stages.js";
import type { TimeLimit } from "./time-limit.js";

const PYTHON_START_SECONDS = 0.2;
const LEAST_FOR_A_JOB = 4;

interface Work {
  pool: Pool;
  baseline: Baseline;
  catalog: Catalog;
  request: Request;
  open: JudgedMutant[];
}

/** Until a round has been timed, each mutant is taken to cost one run of the suite. */
function paceOf({ pool, baseline: { suite } }: Work, limit: TimeLimit): Pace {
  const seconds = PYTHON_START_SECONDS + suite.collectSeconds + new Timeline(suite).seconds(0);
  return {
    secondsLeft: () => limit.secondsLeft,
    secondsEach: seconds / pool.jobs,
    least: LEAST_FOR_A_JOB * pool.jobs,
  };
}

async function ordered(
  session: Session,
  { catalog, request, open }: Work,
): Promise<JudgedMutant[]> {
  const { ranks } = readResults(session);
  await ranks.ensure(open, session.context);
  const begun = session.store.candidates.all();
  return byPriority(open, {
    isBegun: ({ fingerprint }) => begun.has(fingerprint),
    isChanged: recentEdits(session.project, catalog, request.scope),
    rankOf: (mutant) => ranks.of(mutant),
  });
}

/** Judges the open mutants that matter most, until the time is up. Returns how many that was. */
export async function judgeInTime(session: Session, work: Work, limit: TimeLimit): Promise<number> {
  const { pool, baseline, request, open } = work;
  const pace = paceOf(work, limit);
  try {
    const mutants = roundSize(pace) < open.length ? await ordered(session, work) : open;
    await judge(session, pool, baseline, request, mutants, rounds(mutants, pace));
    return open.length;
  } catch (error) {
    if (!limit.hasCaused(error)) throw error;
    const all = session.store.mutants.all();
    const left = all.filter((mutant) => mutant.inScope && needsJudging(mutant, request.runner));
    return Math.max(0, open.length - left.length);
  }
}
