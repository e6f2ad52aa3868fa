import { Option } from "commander";
import type { Runner } from "../../model/mutant.js";
import { rerunText } from "../../text/mutants.js";
import { runText, summaryText } from "../../text/summary.js";
import { defineCommand, wholeNumber } from "../command.js";

const JOBS = [
  "-j, --jobs <n>",
  "mutants judged at once (default: every core)",
  wholeNumber,
] as const;

const runCommand = defineCommand<{ jobs?: number; runner?: Runner; skipFailing?: boolean }>({
  usage: "run [targets...]",
  description: "Mutation-test the project, or some paths, modules, functions or mutant patterns.",
  passesOn: "pytest arguments",
  options: (command) =>
    command
      .option(...JOBS)
      .addOption(
        new Option("--runner <runner>", "what decides the verdicts (default: fast)").choices([
          "fast",
          "fresh",
          "mutmut",
        ]),
      )
      .option("--skip-failing", "go on without tests that fail with no mutant"),
  async answer({ flags, args, passedOn, context, style }) {
    const { run } = await import("../../operations/run.js");
    const result = await run({ ...flags, targets: args, pytestArgs: passedOn }, context);
    return { result, text: runText(result, style) };
  },
});

const resultsCommand = defineCommand({
  usage: "results",
  description: "Show the stored score, by file.",
  async answer({ flags, context, style }) {
    const { results } = await import("../../operations/results.js");
    const result = await results(flags, context);
    return { result, text: summaryText(result, style) };
  },
});

const rerunCommand = defineCommand<{ jobs?: number }>({
  usage: "rerun [ids...]",
  description: "Judge some mutants, or all survivors, against the tests as they are now.",
  options: (command) => command.option(...JOBS),
  async answer({ flags, args, context, style }) {
    const { rerun } = await import("../../operations/rerun.js");
    const result = await rerun({ ...flags, ids: args }, context);
    return { result, text: rerunText(result, style) };
  },
});

export const MUTATION_COMMANDS = [runCommand, resultsCommand, rerunCommand];
