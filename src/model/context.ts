export interface Progress {
  /** What is being done, in a few words. */
  stage: string;
  done?: number;
  total?: number;
  /** What a stage that has stood still for a while is waiting for. */
  running?: string;
}

/** A mutant that no test has detected, in a run that is still going on. */
export interface EarlySurvivor {
  id: string;
  file: string;
  line: number;
  diff: string;
  /** Otherwise it has passed the tests that run it, and the whole suite is still to come. */
  isConfirmed: boolean;
}

/** How a caller follows and stops an operation. */
export interface Context {
  signal?: AbortSignal;
  onProgress?: (progress: Progress) => void;
  /** Something that the user should know, said as it happens. */
  onNotice?: (message: string) => void;
  /** Gets the first few survivors of a long run, before its result. */
  onSurvivor?: (survivor: EarlySurvivor) => void;
}
