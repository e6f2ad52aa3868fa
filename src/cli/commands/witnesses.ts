import type { Command } from "commander";
import { explainText } from "../../text/witnesses.js";
import { defineCommand, wholeNumber } from "../command.js";

interface ChoiceFlags {
  all?: boolean;
  limit?: number;
  jobs?: number;
}

const choiceOptions = (command: Command) =>
  command
    .option("--all", "take every survivor")
    .option("--limit <n>", "take this many of the most material (default: 10)", wholeNumber)
    .option("-j, --jobs <n>", "searches at once (default: every core)", wholeNumber);

const explainCommand = defineCommand<ChoiceFlags>({
  usage: "explain [ids...]",
  description: "Search for a call on which each survivor differs from the original.",
  options: choiceOptions,
  async answer({ flags, args, context, style }) {
    const { explain } = await import("../../operations/explain.js");
    const result = await explain({ ...flags, ids: args }, context);
    return { result, text: explainText(result, style) };
  },
});

export const WITNESS_COMMANDS = [explainCommand];
