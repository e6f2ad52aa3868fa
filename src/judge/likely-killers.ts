import { isDeepStrictEqual } from "node:util";
import { groupBy } from "../model/collections.js";
import type { Mutant } from "../model/mutant.js";
import { testFamily } from "../model/suite.js";
import { stopBeforeFiles } from "./attempts.js";
import type { Baseline } from "./baseline.js";
import type { Files, Outcome } from "./outcome.js";
import type { Reach } from "./reach.js";
import type { Timeline } from "./timeline.js";
import type { Worker } from "./worker.js";

/** Each test function that is tried costs the naming of all its cases. */
const MOST_TRIED = { functions: 5, casesOfEach: 16 };
/** A suite that collects and gets to a killer sooner than this is simply run. */
const LEAST_SAVING_SECONDS = 0.15;

/**
 * Spares a mutant that acts at import the collection of the whole suite, by first trying the tests
 * that killed its neighbours. A test is tried only if nothing that runs before it is seen to matter.
 */
export class LikelyKillers {
  private readonly kills = new Map<string, Map<string, number>>();
  private readonly verified = new Map<string, boolean>();
  /** The position of the first test that leaves any state for later ones. */
  private readonly firstChange: number;

  constructor(
    private readonly baseline: Baseline,
    private readonly timeline: Timeline,
  ) {
    const { tests } = baseline.suite;
    const first = tests.findIndex(({ stateChange, opaque }) => stateChange || opaque);
    this.firstChange = first < 0 ? tests.length : first;
  }

  /** Nearest first. */
  private placesOf({ file, line, function: name }: Mutant): string[] {
    return [`${file}:${line}`, `${file}:${name}`];
  }

  add(mutant: Mutant, killer: string): void {
    const position = this.timeline.positionOf(killer) ?? Number.POSITIVE_INFINITY;
    const saving = this.baseline.suite.collectSeconds + this.timeline.seconds(0, position);
    if (position > this.firstChange || !killer.includes("::") || saving < LEAST_SAVING_SECONDS)
      return;
    for (const place of this.placesOf(mutant)) {
      const counts = this.kills.get(place) ?? new Map<string, number>();
      this.kills.set(place, counts.set(killer, (counts.get(killer) ?? 0) + 1));
    }
  }

  /** Sorted, so that many mutants share one check of the same tests. */
  private choose(mutant: Mutant, { covering }: Reach): string[] {
    const byCount = (place: string) =>
      [...(this.kills.get(place) ?? [])].sort((a, b) => b[1] - a[1]).map(([test]) => test);
    // A test that runs the mutated code again may meet what earlier tests left in a library.
    const likely = [...new Set(this.placesOf(mutant).flatMap(byCount))].filter(
      (test) => !covering.some(({ id }) => id === test),
    );
    return [...groupBy(likely, testFamily).values()]
      .slice(0, MOST_TRIED.functions)
      .flatMap((cases) => cases.slice(0, MOST_TRIED.casesOfEach))
      .sort();
  }

  /** Whether these tests pass by themselves, and find the state that the whole collection gives. */
  private async standAlone(worker: Worker, only: string[]): Promise<boolean> {
    const { failed, values = {} } = await worker.fork({
      only,
      values: true,
      until: only.length - 1,
    });
    return (
      failed === undefined &&
      [...this.baseline.modules].every(([path, module]) =>
        path in values
          ? isDeepStrictEqual(values[path], module.values)
          : module.structure?.statements.every(({ kind }) => kind !== "effect"),
      )
    );
  }

  /** The run that killed the mutant, if a likely killer has failed on it twice. */
  async kill(
    worker: Worker,
    mutant: Mutant,
    reach: Reach,
    files: Files,
  ): Promise<Outcome | undefined> {
    const only = this.choose(mutant, reach);
    if (only.length === 0 || !(await stopBeforeFiles(worker, [mutant.file]))) return undefined;
    const trial = { only, until: only.length - 1, repeat: true, trace: true };
    const outcome = await worker.fork(trial, { files });
    if (!outcome.repeats && outcome.ending !== "collection") return undefined;
    const key = only.join("\n");
    const isSound = this.verified.get(key) ?? (await this.standAlone(worker, only));
    this.verified.set(key, isSound);
    return isSound ? outcome : undefined;
  }
}
