import { type Command, InvalidArgumentError } from "commander";
import { wholeNumber } from "./command.js";

export interface GateFlags {
  minScore?: number;
  maxMaterialSurvivors?: number;
  maxTimeouts?: number;
  baseline?: string;
  refuseNewAcceptances?: boolean;
  refuseLostKills?: boolean;
  failOnUnchecked?: boolean;
}

function percent(text: string): number {
  if (/^\d+(\.\d+)?%?$/.test(text) && Number.parseFloat(text) <= 100)
    return Number.parseFloat(text);
  throw new InvalidArgumentError("Give a percentage from 0 to 100.");
}

export function withGateFlags(command: Command): Command {
  return command
    .option("--min-score <percent>", "the gate's floor for the score", percent)
    .option("--max-material-survivors <n>", "the gate's limit on material survivors", wholeNumber)
    .option(
      "--max-timeouts <n>",
      "the gate's limit on mutants that only a timeout detects",
      wholeNumber,
    )
    .option("--baseline <file>", "an earlier JSON report; survivors that it lacks fail the gate")
    .option("--refuse-new-acceptances", "acceptances that the baseline lacks fail the gate")
    .option("--refuse-lost-kills", "with --since, a weakened or removed test fails the gate")
    .option(
      "--fail-on-unchecked",
      "with --since, changed lines that no mutant checks fail the gate",
    );
}
