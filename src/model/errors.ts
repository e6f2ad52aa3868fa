/** The command's exit codes. */
export const ExitCode = {
  Done: 0,
  /** A check found something: a failed gate, a crash, failed cases. */
  Found: 1,
  Usage: 2,
  /** The tests fail with no mutant. */
  TestsFail: 3,
  ModelService: 4,
  /** A bug in mutsieve. */
  Bug: 70,
  Interrupted: 130,
} as const;
export type ExitCode = (typeof ExitCode)[keyof typeof ExitCode];

/** A failure that the user can act on. It is shown as its cause and its fix, never as a stack. */
export class MutsieveError extends Error {
  override readonly name = "MutsieveError";

  constructor(
    readonly problem: string,
    readonly fix: string,
    readonly exitCode: ExitCode = ExitCode.Usage,
  ) {
    super(fix ? `${problem}\n${fix}` : problem);
  }
}

/** The tests use something that mutsieve can neither copy nor guard. */
export class NotDisposableError extends MutsieveError {
  /** `entries` is empty if it is not known what they use. `fix` is a way to do without. */
  constructor(
    problem: string,
    readonly entries: string[],
    fix = "",
  ) {
    const line = `disposable = ${JSON.stringify(entries.length > 0 ? entries : ["/a/folder", "host:port"])}`;
    super(
      problem,
      `${fix && `${fix}\nOr: `}If mutants may change what is there, add this under [tool.mutsieve] in pyproject.toml (or pass --disposable to \`run\`):
  ${line.replaceAll('","', '", "')}
If each run of the tests needs it in a certain state, also set reset_command.`,
    );
  }
}

export function interrupted(): MutsieveError {
  return new MutsieveError(
    "Interrupted.",
    "Finished verdicts are kept, and the next run goes on from them.",
    ExitCode.Interrupted,
  );
}

export function throwIfAborted(signal: AbortSignal | undefined): void {
  if (signal?.aborted) throw interrupted();
}

/** The result codes that mutsieve acts on, from https://sqlite.org/rescode.html. */
const SQLITE_CODES: Record<number, string> = {
  5: "BUSY",
  8: "READONLY",
  10: "IOERR",
  11: "CORRUPT",
  13: "FULL",
  14: "CANTOPEN",
  26: "NOTADB",
};

/** The code of a system or SQLite error, such as `ENOENT` or `SQLITE_BUSY`. */
export function errorCode(error: unknown): string | undefined {
  // The low byte of SQLite's number is the kind of error, and the rest is detail.
  if (error instanceof Error && "errcode" in error)
    return `SQLITE_${SQLITE_CODES[Number(error.errcode) & 0xff] ?? "ERROR"}`;
  return error instanceof Error && "code" in error ? String(error.code) : undefined;
}

export function errorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function isDiskFull(error: unknown): boolean {
  return /^(ENOSPC|EDQUOT|EFBIG|SQLITE_FULL)/.test(errorCode(error) ?? "");
}

/** The file that a system error is about. For a copy or a rename, that is the destination. */
export function errorPath(error: unknown): string | undefined {
  const { dest, path } = Object(error);
  return [dest, path].find((each) => typeof each === "string");
}

const FIX_BY_CODE: [RegExp, string][] = [
  [/^SQLITE_IOERR/, "Check that the disk has room and can be written, then run again."],
  [
    /^(EACCES|EPERM|EROFS|SQLITE_READONLY|SQLITE_CANTOPEN)/,
    "mutsieve writes to .mutsieve/ in the project and to its cache folder (set MUTSIEVE_CACHE_DIR to move it). Check their permissions.",
  ],
  [
    /^SQLITE_(CORRUPT|NOTADB)/,
    "The results in .mutsieve/ are damaged. Run `mutsieve clean` to discard them, then run again.",
  ],
];

/** Turns a failure of the machine into one that names its fix. Anything else is left as it is. */
export function explained(error: unknown): unknown {
  const path = errorPath(error);
  if (isDiskFull(error)) {
    return new MutsieveError(
      path ? `The disk that holds ${path} is full.` : `A disk is full: ${errorMessage(error)}`,
      "Free some space and run again. Finished verdicts are kept.",
    );
  }
  if (path && /^(EACCES|EPERM|EROFS)$/.test(errorCode(error) ?? "")) {
    return new MutsieveError(
      errorCode(error) === "EROFS"
        ? `${path} is on a read-only disk.`
        : `Access to ${path} is denied.`,
      "Check the permissions of that path and of its folder, then run again.",
    );
  }
  const fix = FIX_BY_CODE.find(([pattern]) => pattern.test(errorCode(error) ?? ""))?.[1];
  return fix ? new MutsieveError(errorMessage(error), fix) : error;
}
