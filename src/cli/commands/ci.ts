import { Option } from "commander";
import { defineCommand } from "../command.js";

const reportCommand = defineCommand<{ format: "json"; output?: string }>({
  usage: "report",
  description: "Print the stored results in a format for other tools.",
  options: (command) =>
    command
      .addOption(
        new Option("--format <format>", "the report's format").choices(["json"]).default("json"),
      )
      .option("-o, --output <file>", "write to this file"),
  async answer({ flags, context }) {
    const { report } = await import("../../operations/report.js");
    const result = await report(flags, context);
    return {
      result,
      text: result.output === undefined ? result.text : `Wrote ${result.output}`,
      isVerbatim: true,
    };
  },
});

export const CI_COMMANDS = [reportCommand];
