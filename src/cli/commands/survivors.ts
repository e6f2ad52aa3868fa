import { acceptText } from "../../text/acceptances.js";
import { showText, survivorsText } from "../../text/mutants.js";
import { defineCommand, wholeNumber } from "../command.js";

const survivorsCommand = defineCommand<{
  limit?: number;
  offset?: number;
  all?: boolean;
  accepted?: boolean;
}>({
  usage: "survivors",
  description: "List the mutants that the tests miss, most material first.",
  options: (command) =>
    command
      .option("--limit <n>", "entries to show (default: 10)", wholeNumber)
      .option("--offset <n>", "entries to pass over", wholeNumber)
      .option("--all", "list every survivor, instead of one for each gap")
      .option("--accepted", "list the accepted survivors, with their reasons"),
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

const acceptCommand = defineCommand<{ reason?: string; remove?: boolean; prune?: boolean }>({
  usage: "accept [id...]",
  description: "Record in mutsieve-accepted.toml that a survivor is not worth killing.",
  options: (command) =>
    command
      .option("--reason <text>", "why no test is worth writing for it")
      .option("--remove", "withdraw the acceptance")
      .option("--prune", "remove the entries whose code has changed"),
  async answer({ flags, args: ids, context, style }) {
    const { accept } = await import("../../operations/accept.js");
    const result = await accept({ ...flags, ids }, context);
    return { result, text: acceptText(result, style) };
  },
});

export const SURVIVOR_COMMANDS = [survivorsCommand, showCommand, acceptCommand];
