import type { Mutant } from "../model/mutant.js";
import type { Sources } from "../store/sources.js";
import type { Baseline } from "./baseline.js";
import type { Controls } from "./controls.js";
import { mutatedFiles } from "./mutation.js";
import type { Files } from "./outcome.js";
import type { Pool } from "./pool.js";
import type { Coverage, Reach } from "./reach.js";
import type { Timeline } from "./timeline.js";
import type { Verdicts } from "./verdicts.js";

/** What all the ways of judging a mutant share. */
export interface Parts {
  pool: Pool;
  baseline: Baseline;
  coverage: Coverage;
  timeline: Timeline;
  sources: Sources;
  controls: Controls;
  verdicts: Verdicts;
}

export function reachOf({ coverage, sources }: Parts, mutant: Mutant): Reach {
  return coverage.reach(mutant, sources.get(mutant.file));
}

/** For mutants whose files' encodings are known to hold them. */
export function filesOf({ sources }: Parts, ...mutants: Mutant[]): Files {
  return mutatedFiles(mutants, sources) ?? new Map();
}
