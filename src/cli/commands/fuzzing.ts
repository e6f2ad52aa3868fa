import { InvalidArgumentError } from "commander";
import { ExitCode } from "../../model/errors.js";
import { analysisText, fuzzText, inputsText } from "../../text/fuzzing.js";
import { defineCommand, wholeNumber } from "../command.js";
import { type ModelFlags, modelOptions } from "../model-options.js";

function seconds(text: string): number {
  if (/^\d*\.?\d+$/.test(text)) return Number(text);
  throw new InvalidArgumentError("Give a number of seconds.");
}

const analyzeCommand = defineCommand({
  usage: "analyze <file>",
  description:
    "List a file's imports, classes and functions with their control flow. Runs nothing.",
  async answer({ flags, args: [file = ""], context, style }) {
    const { analyze } = await import("../../operations/analyze.js");
    const result = await analyze({ ...flags, file }, context);
    return { result, text: analysisText(result, style) };
  },
});

const fuzzCommand = defineCommand<ModelFlags & { numTests?: number }>({
  usage: "fuzz <file>",
  description: "Find inputs that crash a file's functions, with a regression test for each crash.",
  options: (command) =>
    modelOptions(command, "optional")
      .option("-f, --function <name>", "one function, method or class (default: all)")
      .option(
        "-n, --num-tests <n>",
        "inputs from the model for each function, if one is set (default: 20 with -f, else 10)",
        wholeNumber,
      )
      .option("--calls <n>", "generated calls for each function (default: 200)", wholeNumber)
      .option("--no-fixtures", "make plain calls only, and run none of the project's tests")
      .option("--timeout <seconds>", "CPU time for one call (default: 1)", seconds)
      .option("--seed <n>", "repeat the run that had this seed", wholeNumber)
      .option("-o, --output <file>", "also write the result to a file, as JSON"),
  async answer({ flags: { numTests, ...flags }, args: [file = ""], context, style }) {
    const { fuzz } = await import("../../operations/fuzz.js");
    const result = await fuzz({ ...flags, file, modelInputs: numTests }, context);
    const otherwise = result.modelProblem ? ExitCode.ModelService : ExitCode.Done;
    const exitCode = result.crashes.length > 0 ? ExitCode.Found : otherwise;
    return { result, text: fuzzText(result, style), exitCode };
  },
});

const inputsCommand = defineCommand<ModelFlags & { numTests?: number }>({
  usage: "inputs <file>",
  description: "Suggest inputs for one function: normal, edge and error. Runs nothing.",
  options: (command) =>
    modelOptions(command, "optional")
      .requiredOption("-f, --function <name>", "the function or method")
      .option("-n, --num-tests <n>", "how many (default: 5)", wholeNumber),
  async answer({ flags: { numTests, ...flags }, args: [file = ""], context, style }) {
    const { inputs } = await import("../../operations/inputs.js");
    const result = await inputs({ ...flags, file, count: numTests }, context);
    return { result, text: inputsText(result, style) };
  },
});

export const FUZZING_COMMANDS = [analyzeCommand, fuzzCommand, inputsCommand];
