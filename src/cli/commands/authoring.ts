import { type Command, InvalidArgumentError, Option } from "commander";
import type { Framework } from "../../author/subject.js";
import { ExitCode } from "../../model/errors.js";
import { coverageTestsText, functionText, unitTestsText } from "../../text/authoring.js";
import { reviewText } from "../../text/review.js";
import { defineCommand, wholeNumber } from "../command.js";
import { type ModelFlags, modelOptions, networkOption } from "../model-options.js";

type TestFlags = ModelFlags & { function?: string[]; framework?: Framework };

function testOptions(command: Command): Command {
  return modelOptions(networkOption(command))
    .option(
      "-f, --function <name>",
      "only this function or method (can be repeated)",
      (name: string, earlier: string[] = []) => [...earlier, name],
    )
    .addOption(
      new Option("--framework <name>", "the tests' style (default: the project's)").choices([
        "pytest",
        "unittest",
      ]),
    );
}

function tolerance(text: string): number {
  if (text.trim() !== "" && Number(text) >= 0) return Number(text);
  throw new InvalidArgumentError("Give a number such as 1e-9.");
}

function exitCodeOf({ modelFailure }: { modelFailure?: string }, hasSucceeded: boolean): ExitCode {
  if (modelFailure) return ExitCode.ModelService;
  return hasSucceeded ? ExitCode.Done : ExitCode.Found;
}

const reviewCommand = defineCommand<
  ModelFlags & { limit?: number; concern?: string; skipFailing?: boolean }
>({
  usage: "review <file>",
  description:
    "Mutation-test one file, and say what to test. A model, if one is set, adds proven tests.",
  options: (command) =>
    modelOptions(networkOption(command), "optional")
      .option(
        "--concern <text>",
        "have the model propose bugs about this, and try the tests on them",
      )
      .option("--limit <n>", "gaps to list, and bugs to ask for (default: 10)", wholeNumber)
      .option("--skip-failing", "go on without tests that fail with no mutant"),
  async answer({ flags, args: [file = ""], context, style }) {
    const { review } = await import("../../operations/review.js");
    const result = await review({ ...flags, file }, context);
    return { result, text: reviewText(result, style), exitCode: exitCodeOf(result, true) };
  },
});

const unitTestsCommand = defineCommand<TestFlags & { mutation: boolean }>({
  usage: "unit-tests <file>",
  description: "Have a model write tests for each function of a file, and keep those that pass.",
  options: (command) =>
    testOptions(command).option("--no-mutation", "do not measure the mutation score afterwards"),
  async answer({ flags, args: [file = ""], context, style }) {
    const { unitTests } = await import("../../operations/unit-tests.js");
    const result = await unitTests({ ...flags, file, functions: flags.function }, context);
    const exitCode = exitCodeOf(result, result.testFile !== null);
    return { result, text: unitTestsText(result, style), exitCode };
  },
});

const coverageTestsCommand = defineCommand<TestFlags & { rounds?: number }>({
  usage: "coverage-tests <file>",
  description:
    "Have a model write tests for the lines and branches of a file that no test reaches.",
  options: (command) =>
    testOptions(command).option(
      "--rounds <n>",
      "the most times to ask for what is missed (default: 4)",
      wholeNumber,
    ),
  async answer({ flags, args: [file = ""], context, style }) {
    const { coverageTests } = await import("../../operations/coverage-tests.js");
    const result = await coverageTests({ ...flags, file, functions: flags.function }, context);
    const exitCode = exitCodeOf(result, result.testFile !== null || result.rounds === 0);
    return { result, text: coverageTestsText(result, style), exitCode };
  },
});

const writeFunctionCommand = defineCommand<
  ModelFlags & { cases?: string; tolerance?: number; output?: string }
>({
  usage: "write-function <requirement...>",
  description: "Have a model write a function from a requirement, and run it on your cases.",
  options: (command) =>
    modelOptions(command)
      .option(
        "--cases <file>",
        'a JSON list of {"inputs": {...}, "expected": ...}, or with "raises"',
      )
      .option("--tolerance <n>", "how far floats may differ, relatively or absolutely", tolerance)
      .option("-o, --output <file>", "write the code to this new file, unless a case fails"),
  async answer({ flags: { cases, ...flags }, args, context, style }) {
    const { writeFunction } = await import("../../operations/write-function.js");
    const result = await writeFunction(
      { ...flags, requirement: args.join(" "), casesFile: cases },
      context,
    );
    const exitCode = exitCodeOf(result, result.status !== "failed");
    return { result, text: functionText(result, style), exitCode };
  },
});

export const AUTHORING_COMMANDS = [
  reviewCommand,
  unitTestsCommand,
  coverageTestsCommand,
  writeFunctionCommand,
];
