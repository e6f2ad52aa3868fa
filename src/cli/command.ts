import { type Command, InvalidArgumentError } from "commander";
import type { Context } from "../model/context.js";
import type { ExitCode } from "../model/errors.js";
import type { Style } from "../text/style.js";

/** The flags that every command takes, besides `--json`. */
export interface ProjectFlags {
  project?: string;
  python?: string;
  venv?: string;
}

export interface Invocation<Flags> {
  /** Ready to spread into an operation's input. */
  flags: ProjectFlags & Flags;
  args: string[];
  /** What follows `--`, for a command that declares `passesOn`. */
  passedOn: string[];
  wantsJson: boolean;
  context: Context;
  style: Style;
  /** Prints one of a command's many answers. With `--json`, each answer is one line. */
  print(answer: Answer): void;
}

export interface Answer {
  /** Printed by `--json`. */
  result: unknown;
  /** Printed otherwise. */
  text: string;
  /** A report: printed exactly as it is. */
  isVerbatim?: boolean;
  exitCode?: ExitCode;
}

/** A subcommand. `answer` imports its operation itself, so that `--help` loads none. */
export interface CommandDeclaration<Flags = object> {
  /** The name and arguments, such as `show <id>`. */
  usage: string;
  description: string;
  /** What the arguments after `--` are. */
  passesOn?: string;
  options?(command: Command): void;
  answer(invocation: Invocation<Flags>): Promise<Answer | undefined>;
}

export function defineCommand<Flags = object>(
  declaration: CommandDeclaration<Flags>,
): CommandDeclaration<Flags> {
  return declaration;
}

export function wholeNumber(text: string): number {
  if (/^\d+$/.test(text)) return Number(text);
  throw new InvalidArgumentError("Give a whole number.");
}
