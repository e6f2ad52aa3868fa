#!/usr/bin/env node
import { type Command, CommanderError } from "commander";
import { ExitCode, errorCode, errorMessage, MutsieveError } from "../model/errors.js";
import { earlySurvivorText } from "../text/summary.js";
import type { CommandDeclaration } from "./command.js";
import { createProgram } from "./program.js";
import { ProgressDisplay } from "./progress.js";
import { printable, styleFor } from "./terminal.js";

const display = new ProgressDisplay(process.stderr);

/** The first signal stops the work cleanly. A second ends it at once. */
function abortOnSignals(): AbortSignal {
  const controller = new AbortController();
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) {
    process.on(name, () =>
      controller.signal.aborted ? process.exit(ExitCode.Interrupted) : controller.abort(),
    );
  }
  return controller.signal;
}

async function perform(
  declaration: CommandDeclaration,
  command: Command,
  argv: string[],
): Promise<ExitCode> {
  const { json = false, ...flags } = command.opts();
  const passedOn =
    declaration.passesOn && argv.includes("--") ? argv.slice(argv.indexOf("--") + 1) : [];
  const answer = await declaration.answer({
    flags,
    args: command.args.slice(0, command.args.length - passedOn.length),
    passedOn,
    wantsJson: json,
    style: styleFor(process.stdout),
    print({ result, text }) {
      display.clear();
      process.stdout.write(`${json ? JSON.stringify(result) : printable(text)}\n`);
    },
    context: {
      signal: abortOnSignals(),
      onProgress: (progress) => display.update(progress),
      onNotice: (message) => display.say(message),
      onSurvivor: json
        ? undefined
        : (survivor) => display.say(earlySurvivorText(survivor, styleFor(process.stderr))),
    },
  });
  display.clear();
  if (!answer) return ExitCode.Done;
  const text = answer.isVerbatim ? answer.text : printable(answer.text);
  process.stdout.write(`${json ? JSON.stringify(answer.result, undefined, 2) : text}\n`);
  return answer.exitCode ?? ExitCode.Done;
}

function fail(error: unknown, wantsJson: boolean): ExitCode {
  if (error instanceof CommanderError && error.exitCode === 0) return ExitCode.Done;
  const isUsage = error instanceof CommanderError;
  const { problem, fix, exitCode } =
    error instanceof MutsieveError
      ? error
      : isUsage
        ? new MutsieveError(error.message, "Add --help for the usage.")
        : new MutsieveError(
            (error instanceof Error && error.stack) || errorMessage(error),
            "This is a bug in mutsieve. Please report it with the text above.",
            ExitCode.Bug,
          );
  if (!isUsage)
    display.say(`${styleFor(process.stderr).paint("red", "mutsieve:")} ${problem}\n${fix}`);
  if (wantsJson)
    process.stdout.write(
      `${JSON.stringify({ error: { message: problem, fix, exitCode } }, undefined, 2)}\n`,
    );
  return exitCode;
}

async function main(argv: string[]): Promise<ExitCode> {
  let chosen: Promise<ExitCode> | undefined;
  try {
    createProgram((declaration, command) => {
      chosen = perform(declaration, command, argv);
    }).parse(argv, { from: "user" });
    return (await chosen) ?? ExitCode.Done;
  } catch (error) {
    return fail(error, argv.includes("--json"));
  }
}

for (const stream of [process.stdout, process.stderr]) {
  // A reader such as `head` may leave before we have finished writing.
  stream.on("error", (error) => {
    if (errorCode(error) !== "EPIPE") throw error;
  });
}
process.exitCode = await main(process.argv.slice(2));
