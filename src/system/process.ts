import { setMaxListeners } from "node:events";
import { Duplex, type Readable } from "node:stream";
import { fileURLToPath } from "node:url";
import { throwIfAborted } from "../model/errors.js";
import { packageFile } from "./package-files.js";

export const HELPERS_FOLDER = fileURLToPath(packageFile("../python/"));
const LAUNCHER = `${HELPERS_FOLDER}launch.py`;
const OUTPUT_TAIL_CHARACTERS = 32_000;
const WITHHELD_VARIABLES = ["GEMINI_API_KEY", "GOOGLE_API_KEY", "MUTSIEVE_MODEL_KEY"];

export type Environment = Record<string, string | undefined>;

export interface ProcessOptions {
  /** Runs the supervisor: any Python 3.10 or later. */
  python: string;
  cwd?: string;
  /** The whole environment. The default is ours. API keys are always withheld. */
  env?: Environment;
  signal?: AbortSignal;
  /** Gets all of stdout and stderr; without it only the tail is kept. */
  onOutput?: (text: string, stream: "stdout" | "stderr") => void;
}

export interface Ending {
  /** 128 plus the signal's number when a signal ended it. */
  code: number;
  /** The tail of stdout and stderr together. */
  output: string;
}

/** A running command. When it ends, or mutsieve does, so does everything that it started. */
export interface Process {
  write(text: string): void;
  endInput(): void;
  /** What it writes to descriptor 3. */
  replies: Readable;
  output(): string;
  /** Never rejects. */
  ended: Promise<Ending>;
  isRunning(): boolean;
  kill(): Promise<Ending>;
  /** Ties a process that was started with no abort signal to this one. */
  endOn(signal: AbortSignal | undefined): void;
}

/** The command that runs `main()` of the helper module `_mutsieve.<name>`. */
export function helperCommand(python: string, name: string, flags: string[] = []): string[] {
  return [python, ...flags, LAUNCHER, name];
}

export async function startProcess(command: string[], options: ProcessOptions): Promise<Process> {
  // Loading execa takes longer than answering from stored results does.
  const { execa } = await import("execa");
  throwIfAborted(options.signal);
  const env = { ...(options.env ?? process.env) };
  for (const name of WITHHELD_VARIABLES) delete env[name];
  const child = execa(options.python, ["-I", "-S", LAUNCHER, "supervise", ...command], {
    cwd: options.cwd,
    env,
    extendEnv: false,
    stdio: ["pipe", "pipe", "pipe", "pipe", "pipe"],
    buffer: false,
    reject: false,
    // In its own process group the child does not get Ctrl-C, so we can stop it cleanly.
    detached: true,
  });
  const [, , , replies, keepAlive] = child.stdio;
  let output = "";
  for (const name of ["stdout", "stderr"] as const) {
    child[name].setEncoding("utf8").on("data", (text: string) => {
      output = (output + text).slice(-OUTPUT_TAIL_CHARACTERS);
      options.onOutput?.(text, name);
    });
  }
  // The supervisor ends the command when this pipe closes, as it also does if mutsieve dies.
  const stopSupervisor = () => {
    if (keepAlive instanceof Duplex) keepAlive.end();
  };
  child.stdin.on("error", () => {}); // It may end before it has read; `ended` tells why.
  const ended = child.then((result) => {
    const hasStarted = result.exitCode !== undefined || result.signal !== undefined;
    return {
      code: result.exitCode ?? 127,
      output: hasStarted ? output : (result.originalMessage ?? ""),
    };
  });
  const endOn = (signal: AbortSignal | undefined) => {
    if (!signal) return;
    if (signal.aborted) stopSupervisor();
    setMaxListeners(0, signal); // One for each running process.
    signal.addEventListener("abort", stopSupervisor);
    void ended.then(() => signal.removeEventListener("abort", stopSupervisor));
  };
  endOn(options.signal);
  return {
    endOn,
    isRunning: () => child.exitCode === null && child.signalCode === null,
    write: (text) => void child.stdin.write(text),
    endInput: () => void child.stdin.end(),
    replies,
    output: () => output,
    ended,
    kill: () => {
      stopSupervisor();
      return ended;
    },
  };
}

/** Runs a command to its end, with no input. Rejects only when interrupted. */
export async function runProcess(command: string[], options: ProcessOptions): Promise<Ending> {
  const running = await startProcess(command, options);
  running.endInput();
  const ending = await running.ended;
  throwIfAborted(options.signal);
  return ending;
}
