import { showText, survivorsText } from "../../text/mutants.js";
import { defineCommand, wholeNumber } from "../command.js";

const survivorsCommand = defineCommand<{ limit?: number; offset?: number; all?: boolean }>({
  usage: "survivors",
  description: "List the mutants that the tests miss, most material first.",
  options: (command) =>
    command
      .option("--limit <n>", "entries to show (default: 10)", wholeNumber)
      .option("--offset <n>", "entries to pass over", wholeNumber)
      .option("--all", "list every survivor"),
  async answer({ flags, context, style }) {
    const { survivors } = await import("../../operations/survivors.js");
    const result = await survivors(flags, context);
    return { result, text: survivorsText(result, style) };
  },
});

const showCommand = defineCommand({
  usage: "show <id>",
  description: "Show one mutant, with all that is needed to write a test for it.",
  async answer({ flags, args: [id = ""], context, style }) {
    const { show } = await import("../../operations/show.js");
    const result = await show({ ...flags, id }, context);
    return { result, text: showText(result, style) };
  },
});

export const SURVIVOR_COMMANDS = [survivorsCommand, showCommand];
