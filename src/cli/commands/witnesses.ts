import type { Command } from "commander";
import { ExitCode } from "../../model/errors.js";
import { explainText, killText } from "../../text/witnesses.js";
import { defineCommand, wholeNumber } from "../command.js";
import { type ModelFlags, modelOptions, networkOption } from "../model-options.js";

interface ChoiceFlags {
  all?: boolean;
  since?: string;
  limit?: number;
  jobs?: number;
}

const choiceOptions = (command: Command) =>
  command
    .option("--all", "take every survivor in the last run's scope")
    .option("--since <ref>", "take those on lines changed since this git ref")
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

type KillFlags = ChoiceFlags &
  ModelFlags & { inPlace?: boolean; dryRun?: boolean; includeDoubtful?: boolean };

const killCommand = defineCommand<KillFlags>({
  usage: "kill [ids...]",
  description: "Write proven tests that kill survivors. It needs no model.",
  options: (command) =>
    modelOptions(networkOption(choiceOptions(command)), "optional")
      .option("--in-place", "add assertions to the existing tests (default: write new files)")
      .option("--dry-run", "print the tests or the diff, and write nothing")
      .option("--include-doubtful", "also write tests whose expected value looks like a bug"),
  async answer({ flags, args, context, style }) {
    const { kill } = await import("../../operations/kill.js");
    const result = await kill({ ...flags, ids: args }, context);
    const exitCode = result.modelFailure ? ExitCode.ModelService : ExitCode.Done;
    return { result, text: killText(result, style, !result.written), exitCode };
  },
});

export const WITNESS_COMMANDS = [explainCommand, killCommand];
