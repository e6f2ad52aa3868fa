import { Command } from "commander";
import { VERSION } from "../model/version.js";
import type { CommandDeclaration } from "./command.js";
import { COMMAND_GROUPS } from "./commands/index.js";

function addCommand(program: Command, declaration: CommandDeclaration): Command {
  const command = program.command(declaration.usage).description(declaration.description);
  if (declaration.passesOn) command.usage(`${command.usage()} [-- ${declaration.passesOn}]`);
  declaration.options?.(command);
  return command
    .option("--project <dir>", "the project's folder (default: the one around the current folder)")
    .option("--python <exe>", "the Python interpreter to use")
    .option("--venv <dir>", "the virtual environment to use")
    .option("--json", "print one JSON document");
}

/** The command line's grammar. `choose` is told which subcommand was parsed. */
export function createProgram(
  choose: (declaration: CommandDeclaration, command: Command) => void,
): Command {
  const program = new Command("mutsieve")
    .description(
      "Mutation testing for Python: a true score, the survivors that matter, and tests that kill them.",
    )
    .version(VERSION)
    // The list of commands omits their arguments, to leave room for the descriptions.
    .configureHelp({ subcommandTerm: (command) => `${command.name()} [options]` })
    .addHelpText("after", "\nStart with `mutsieve run` in your project. It works in a copy.")
    .showHelpAfterError("Add --help for the usage.")
    .exitOverride();
  for (const [heading, declarations] of Object.entries(COMMAND_GROUPS)) {
    program.commandsGroup(heading);
    for (const declaration of declarations) {
      const command = addCommand(program, declaration);
      command.action(() => choose(declaration, command));
    }
  }
  return program.helpCommand(true);
}
