import { type Command, Option } from "commander";
import { ExitCode } from "../../model/errors.js";
import type { Runner } from "../../model/mutant.js";
import { rerunText } from "../../text/mutants.js";
import { historyText, runText, summaryText } from "../../text/summary.js";
import { watchText } from "../../text/watch.js";
import { defineCommand, wholeNumber } from "../command.js";
import { askingForConsent } from "../consent.js";
import { type GateFlags, withGateFlags } from "../gate-flags.js";

export const SKIP_FAILING = [
  "--skip-failing",
  "go on without tests that fail with no mutant",
] as const;
export const JOBS = [
  "-j, --jobs <n>",
  "mutants judged at once (default: every core)",
  wholeNumber,
] as const;

interface JudgingFlags {
  jobs?: number;
  runner?: Runner;
  operators?: string;
  skipFailing?: boolean;
  disposable?: string[];
  since?: string;
  maxTime?: string;
}

interface RunFlags extends JudgingFlags, GateFlags {
  shard?: string;
  sample?: number;
  seed?: number;
  profile?: boolean;
  gate?: boolean;
}

function withJudgingFlags(command: Command): Command {
  return command
    .option(...JOBS)
    .addOption(
      new Option("--runner <runner>", "what decides the verdicts (default: fast)").choices([
        "fast",
        "fresh",
        "mutmut",
      ]),
    )
    .option(
      "--operators <set>",
      "which mutants to make: mutmut (default), all, or names with commas between",
    )
    .option(...SKIP_FAILING)
    .option(
      "--disposable <what>",
      "a server (host:port) or an outside path that mutants may change; may be repeated",
      (entry, earlier: string[] = []) => [...earlier, entry],
    )
    .option("--since <ref>", "judge only what has changed since the merge base with this git ref")
    .option(
      "--max-time <duration>",
      "stop after a time such as 90s or 5m; changed and material mutants go first",
    );
}

const runCommand = defineCommand<RunFlags>({
  usage: "run [targets...]",
  description: "Mutation-test the project, or some paths, modules, functions or mutant patterns.",
  passesOn: "test arguments",
  options: (command) =>
    withGateFlags(
      withJudgingFlags(command)
        .option("--profile", "say where the time went")
        .option("--shard <i/n>", "judge one of n equal parts, for `merge`")
        .option(
          "--sample <n>",
          "judge n mutants drawn at random, and estimate the score",
          wholeNumber,
        )
        .option("--seed <n>", "choose another sample (default: 0)", wholeNumber),
    ).option("--no-gate", "do not apply the gate's settings"),
  async answer({ flags, args, passedOn, context, style }) {
    const { run } = await import("../../operations/run.js");
    const result = await askingForConsent(flags.disposable ?? [], context, (disposable) =>
      run({ ...flags, disposable, targets: args, pytestArgs: passedOn }, context),
    );
    const exitCode = result.gate?.passed === false ? ExitCode.Found : ExitCode.Done;
    return { result, text: runText(result, style), exitCode };
  },
});

const watchCommand = defineCommand<JudgingFlags>({
  usage: "watch [targets...]",
  description: "Run again on each save, and show what changed.",
  passesOn: "test arguments",
  options: withJudgingFlags,
  async answer({ flags, args, passedOn, context, style, print }) {
    const { watch } = await import("../../operations/watch.js");
    for await (const event of watch({ ...flags, targets: args, pytestArgs: passedOn }, context))
      print({ result: event, text: watchText(event, style) });
    return undefined;
  },
});

const resultsCommand = defineCommand<{ history?: boolean }>({
  usage: "results",
  description: "Show the stored score, by file.",
  options: (command) => command.option("--history", "show the scores of past runs"),
  async answer({ flags, context, style }) {
    const { results } = await import("../../operations/results.js");
    const result = await results(flags, context);
    const text = result.history ? historyText(result.history, style) : summaryText(result, style);
    return { result, text };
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

export const MUTATION_COMMANDS = [runCommand, watchCommand, resultsCommand, rerunCommand];
