import { z } from "zod";

const linesSchema = z.array(z.number());

/** How the tests use one file, or a folder that they list. Tests are given by their index in the suite. */
export const fileUseSchema = z.object({
  /** For each line of a function, the tests that run it. In an untraced file, only its first line. */
  lines: z.record(z.string(), z.array(z.number())),
  /** Lines that run at import or collection. */
  atImport: linesSchema,
  /** Lines that run after the last test. */
  atExit: linesSchema,
  /** Lines that run in a fixture that several tests share. */
  shared: linesSchema,
  /** Lines that run in a child process that outlives its test, or that no test started. */
  resident: linesSchema.default([]),
  /** First lines of functions whose defaults, or whose bytecode, something reads at import. */
  signaturesRead: linesSchema,
  bytecodeRead: linesSchema,
  /** For the first line of a function, the tests that inspect it. */
  inspectors: z.record(z.string(), z.array(z.number())),
  /** The tests that read the file as text. */
  readers: z.array(z.number()),
  isReadOutsideTests: z.boolean().default(false),
});
export type FileUse = z.infer<typeof fileUseSchema>;

export function unusedFile(): FileUse {
  return {
    lines: {},
    atImport: [],
    atExit: [],
    shared: [],
    resident: [],
    signaturesRead: [],
    bytecodeRead: [],
    inspectors: {},
    readers: [],
    isReadOutsideTests: false,
  };
}

/** A database session with uncommitted rows. It counts for more than any number of threads. */
export const TRANSACTION = 1000;

export const testSchema = z.object({
  id: z.string(),
  /** Relative to the project. */
  file: z.string(),
  seconds: z.number(),
  /** It ran another program, or could not be traced, so it may use anything. */
  opaque: z.boolean().optional(),
  untraced: z.boolean().optional(),
  /** Its time without the test runner's reporting, if it can be called directly. */
  directSeconds: z.number().optional(),
  /** How many shared fixtures it sets up. */
  setUps: z.number().optional(),
  /** What a fork would lose, before its shared fixtures and after: a number of threads, or `TRANSACTION`. */
  holds: z.array(z.number()).optional(),
});
export type Test = z.infer<typeof testSchema>;

/** What the runs with no mutant showed. */
export const suiteSchema = z.object({
  tests: z.array(testSchema),
  /** Tests that decide nothing. */
  flaky: z.array(z.string()),
  failing: z.array(z.string()),
  collectSeconds: z.number(),
  peakBytes: z.number(),
  /** The share of its time in which it needs a core. */
  busyShare: z.number().default(1),
  /** The files whose lines were traced. */
  traced: z.array(z.string()).default([]),
  /** A digest of the names of the other modules that are loaded when the tests begin. */
  libraries: z.string().default(""),
  /** The last parts of the names of the modules that the project has, or asks for. */
  imports: z.array(z.string()).default([]),
  /** Project files that any run has read or looked for, and folders that one has listed. */
  touched: z.array(z.string()),
  /** Environment variables that the project's code asks for. */
  variables: z.array(z.string()),
  /** Modules and other files that were read from outside the project and its environment. */
  outsideModules: z.array(z.string()),
  /** The sources that are opened before the first test, in that order. */
  opened: z.array(z.string()).default([]),
  /** Paths outside the working copy that the tests write to. */
  writes: z.array(z.string()),
  /** The servers that they connect to, or try to. */
  addresses: z.array(z.string()).default([]),
  /** Whether the tests use something outside the working copy, such as a database server. */
  usesServices: z.boolean(),
  /** A server that the tests use and did not start. */
  server: z.string().optional(),
  /** A digest of the rows that they start from. Only a new run can tell whether it holds. */
  databases: z.string().optional(),
  /** A digest of where it ran. Absent if only a whole run can prepare the workers for this suite. */
  place: z.string().optional(),
});
export type Suite = z.infer<typeof suiteSchema>;

/** A file's folder as `touched` has it: the project's own is empty. */
export function folderOf(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf("/")));
}

/** A test's id without its parameters. */
export function testFamily(id: string): string {
  const name = id.indexOf("::");
  const bracket = name < 0 ? -1 : id.indexOf("[", name);
  return bracket < 0 ? id : id.slice(0, bracket);
}
