import { Option } from "commander";
import type { McpOptions } from "../../mcp/server.js";
import { ExitCode } from "../../model/errors.js";
import { cleanText, doctorText, testText } from "../../text/upkeep.js";
import { defineCommand } from "../command.js";
import { type ModelFlags, modelOptions } from "../model-options.js";

const testCommand = defineCommand<{ keyword?: string }>({
  usage: "test [selection...]",
  description: "Run the tests with no mutant, in a working copy.",
  passesOn: "test arguments",
  options: (command) =>
    command.option("-k, --keyword <expression>", "only tests that match, as in pytest"),
  async answer({ flags, args, passedOn, context, style }) {
    const { test } = await import("../../operations/test.js");
    const result = await test({ ...flags, selection: args, pytestArgs: passedOn }, context);
    return {
      result,
      text: testText(result, style),
      exitCode: result.ok ? ExitCode.Done : ExitCode.TestsFail,
    };
  },
});

const doctorCommand = defineCommand<ModelFlags>({
  usage: "doctor",
  description: "Show what was found and what is wrong, each with its fix.",
  options: (command) => modelOptions(command),
  async answer({ flags, context, style }) {
    const { doctor } = await import("../../operations/doctor.js");
    const result = await doctor(flags, context);
    return {
      result,
      text: doctorText(result, style),
      exitCode: result.ok ? ExitCode.Done : ExitCode.Usage,
    };
  },
});

const cleanCommand = defineCommand({
  usage: "clean",
  description: "Remove mutsieve's results and working copies, and what mutmut left behind.",
  async answer({ flags, context }) {
    const { clean } = await import("../../operations/clean.js");
    const result = await clean(flags, context);
    return { result, text: cleanText(result) };
  },
});

const mcpCommand = defineCommand<Pick<McpOptions, "tools" | "textOnly">>({
  usage: "mcp",
  description: "Serve the Model Context Protocol on stdin and stdout.",
  options: (command) =>
    command
      .addOption(
        new Option(
          "--tools <set>",
          "offer every tool (the default), or leave out those that fuzz or write code with a model",
        ).choices(["all", "mutation"]),
      )
      .option("--text-only", "send no structured content, which saves tokens"),
  async answer({ flags, context }) {
    const { serve } = await import("../../mcp/server.js");
    await serve(flags, context.signal);
    return undefined;
  },
});

export const UPKEEP_COMMANDS = [testCommand, doctorCommand, cleanCommand, mcpCommand];
