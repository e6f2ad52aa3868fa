import type { Command } from "commander";
import { ExitCode } from "../../model/errors.js";
import { explainText, killText } from "../../text/witnesses.js";
import { defineCommand, wholeNumber } from "../command.js";
import { type ModelFlags, modelOptions, networkOption } from "../model-options.js";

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

const killCommand = defineCommand<ChoiceFlags & ModelFlags & { dryRun?: boolean }>({
  usage: "kill [ids...]",
  description: "Write proven tests that kill survivors, in new files. It needs no model.",
  options: (command) =>
    modelOptions(networkOption(choiceOptions(command)), "optional").option(
      "--dry-run",
      "print the tests, and write nothing",
    ),
  async answer({ flags, args, context, style }) {
    const { kill } = await import("../../operations/kill.js");
    const result = await kill({ ...flags, ids: args }, context);
    const exitCode = result.modelFailure ? ExitCode.ModelService : ExitCode.Done;
    return { result, text: killText(result, style, !result.written), exitCode };
  },
});

export const WITNESS_COMMANDS = [explainCommand, killCommand];
