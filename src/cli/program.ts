import { Command } from "commander";
import { VERSION } from "../model/version.js";
import type { CommandDeclaration } from "./command.js";
import { COMMANDS } from "./commands/index.js";

/** The command line's grammar. `choose` is told which subcommand was parsed. */
export function createProgram(
  choose: (declaration: CommandDeclaration, command: Command) => void,
): Command {
  const program = new Command("mutsieve")
    .description(
      "Mutation testing for Python: a true score, the survivors that matter, and tests that kill them.",
    )
    .version(VERSION)
    .showHelpAfterError("Add --help for the usage.")
    .exitOverride();
  for (const declaration of COMMANDS) {
    const command = program.command(declaration.usage).description(declaration.description);
    if (declaration.passesOn) command.usage(`${command.usage()} [-- ${declaration.passesOn}]`);
    declaration.options?.(command);
    command
      .option(
        "--project <dir>",
        "the project's folder (default: the one around the current folder)",
      )
      .option("--python <exe>", "the Python interpreter to use")
      .option("--venv <dir>", "the virtual environment to use")
      .option("--json", "print one JSON document")
      .action(() => choose(declaration, command));
  }
  return program;
}
