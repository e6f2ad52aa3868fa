export interface Progress {
  /** What is being done, in a few words. */
  stage: string;
  done?: number;
  total?: number;
}

/** How a caller follows and stops an operation. */
export interface Context {
  signal?: AbortSignal;
  onProgress?: (progress: Progress) => void;
  /** Something that the user should know, said as it happens. */
  onNotice?: (message: string) => void;
}
