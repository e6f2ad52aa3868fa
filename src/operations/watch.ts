import { z } from "zod";
import { unique } from "../model/collections.js";
import type { Context } from "../model/context.js";
import { explained, MutsieveError } from "../model/errors.js";
import { isDetected, isSurvivor } from "../model/mutant.js";
import { parseInput } from "../model/operation.js";
import { scoreSchema } from "../model/score.js";
import { findRoot } from "../project/root.js";
import { type Results, withResults } from "../results/results.js";
import {
  describeMutant,
  listSurvivors,
  mutantSchema,
  survivorSchema,
} from "../results/survivor-list.js";
import { Saves } from "../run/saves.js";
import { isFolder } from "../system/files.js";
import { warmProcesses } from "../system/warm.js";
import { run, runInput, runResult, secondsFor } from "./run.js";

const MOST = { gaps: 5, killed: 10 };

export const watchInput = runInput.pick({
  ...{ project: true, python: true, venv: true, targets: true, jobs: true, runner: true },
  ...{ operators: true, skipFailing: true, pytestArgs: true, since: true, maxTime: true },
} as const);
export type WatchInput = z.input<typeof watchInput>;

const differenceSchema = z.object({
  scoreBefore: scoreSchema,
  newSurvivorCount: z.number(),
  newSurvivors: z.array(survivorSchema).describe("The first gaps among them."),
  killedCount: z.number().describe("Survivors of the last result that the tests now detect."),
  killed: z.array(mutantSchema).describe("The first of those."),
});
export type Difference = z.infer<typeof differenceSchema>;

const savedSchema = z.object({ saved: z.array(z.string()).describe("The files that led to it.") });

export const watchEvent = z.discriminatedUnion("type", [
  savedSchema.extend({
    type: z.literal("result"),
    result: runResult,
    difference: differenceSchema.optional().describe("Absent from the first result."),
  }),
  savedSchema.extend({ type: z.literal("error"), problem: z.string(), fix: z.string() }),
]);
export type WatchEvent = z.infer<typeof watchEvent>;

interface Shown {
  score: number | null;
  /** The survivors' fingerprints. */
  survivors: Set<string>;
}

function differenceFrom(before: Shown, results: Results): Difference {
  const mutants = results.mutants.filter(({ inScope }) => inScope);
  const added = mutants.filter(
    ({ status, fingerprint }) => isSurvivor(status) && !before.survivors.has(fingerprint),
  );
  const killed = mutants.filter(
    ({ status, fingerprint }) => isDetected(status) && before.survivors.has(fingerprint),
  );
  const page = { offset: 0, limit: MOST.gaps, grouped: true };
  return {
    scoreBefore: before.score,
    newSurvivorCount: added.length,
    newSurvivors: listSurvivors(results, added, page).survivors,
    killedCount: killed.length,
    killed: killed.slice(0, MOST.killed).map((mutant) => describeMutant(results, mutant)),
  };
}

async function judgeAgain(input: WatchInput, before: Shown | undefined, context: Context) {
  // Later runs show only what is new.
  const onSurvivor = before ? undefined : context.onSurvivor;
  const result = await run({ ...input, gate: false }, { ...context, onSurvivor });
  return withResults(input, context, (results) => {
    const alive = results.mutants.filter(({ inScope, status }) => inScope && isSurvivor(status));
    return {
      result,
      difference: before && differenceFrom(before, results),
      shown: { score: result.score, survivors: new Set(alive.map((each) => each.fingerprint)) },
      touched: results.suite?.touched ?? [],
    };
  });
}

/**
 * Runs now and after each save, until the context's signal fires or the caller leaves the loop.
 * A run that fails is an event like any other.
 */
export async function* watch(
  given: WatchInput = {},
  context: Context = {},
): AsyncGenerator<WatchEvent> {
  const input = parseInput(watchInput, given);
  secondsFor(input); // No save could mend a mistyped time.
  const root = findRoot(input.project);
  const saves = new Saves(root);
  const release = warmProcesses.keep();
  let shown: Shown | undefined;
  try {
    for (
      let saved: string[] = [];
      ;
      saved = unique([...saved, ...(await saves.next(context.signal))])
    ) {
      // An edit ends a run early. Its finished verdicts are kept.
      const signal = AbortSignal.any([
        saves.editSignal,
        ...(context.signal ? [context.signal] : []),
      ]);
      let event: WatchEvent;
      try {
        const { result, difference, ...now } = await judgeAgain(input, shown, {
          ...context,
          signal,
        });
        [shown, saves.touched] = [now.shown, now.touched];
        event = { type: "result", saved, result, difference };
      } catch (error) {
        // A deleted project is reported by the wait for the next save.
        if (signal.aborted || !isFolder(root)) continue;
        if (!(error instanceof MutsieveError)) throw error;
        saves.touched = undefined;
        event = { type: "error", saved, problem: error.problem, fix: error.fix };
      }
      warmProcesses.refill();
      yield event;
      saved = [];
    }
  } catch (error) {
    if (!context.signal?.aborted) throw explained(error);
  } finally {
    saves.close();
    await release();
  }
}
