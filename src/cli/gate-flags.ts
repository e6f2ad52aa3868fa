import { type Command, InvalidArgumentError } from "commander";
import { wholeNumber } from "./command.js";

export interface GateFlags {
  minScore?: number;
  maxMaterialSurvivors?: number;
  baseline?: string;
  refuseNewAcceptances?: boolean;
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
    .option("--baseline <file>", "an earlier JSON report; survivors that it lacks fail the gate")
    .option("--refuse-new-acceptances", "acceptances that the baseline lacks fail the gate")
    .option(
      "--fail-on-unchecked",
      "with --since, changed lines that no mutant checks fail the gate",
    );
}
