import { Option } from "commander";
import { ExitCode } from "../../model/errors.js";
import { plural } from "../../model/wording.js";
import { REPORT_FORMATS, type ReportFormat } from "../../report/formats.js";
import { gateText } from "../../text/gate.js";
import { paragraphs } from "../../text/style.js";
import { summaryText } from "../../text/summary.js";
import { defineCommand, wholeNumber } from "../command.js";
import { type GateFlags, withGateFlags } from "../gate-flags.js";

const SURVIVORS_SHOWN = 20;

const gateCommand = defineCommand<GateFlags & { limit?: number; offset?: number }>({
  usage: "gate",
  description: "Check the last run. Exits with 1 if it fails, and 2 if it is stale or incomplete.",
  options: (command) =>
    withGateFlags(command)
      .option(
        "--limit <n>",
        `survivors to list (default: ${SURVIVORS_SHOWN}; with --json, all)`,
        wholeNumber,
      )
      .option("--offset <n>", "survivors to pass over", wholeNumber),
  async answer({ flags, wantsJson, context, style }) {
    const { gate } = await import("../../operations/gate.js");
    const limit = flags.limit ?? (wantsJson ? undefined : SURVIVORS_SHOWN);
    const result = await gate({ ...flags, limit }, context);
    const exitCode = result.passed ? ExitCode.Done : ExitCode.Found;
    return { result, text: gateText(result, style, flags.offset), exitCode };
  },
});

const reportCommand = defineCommand<
  GateFlags & {
    format: ReportFormat;
    output?: string;
    all?: boolean;
    linkBase?: string;
    searchSeconds?: number;
  }
>({
  usage: "report",
  description: "Print the stored results in a format for people or other tools.",
  options: (command) =>
    withGateFlags(
      command
        .addOption(
          new Option("--format <format>", "the report's format")
            .choices(REPORT_FORMATS)
            .default("json"),
        )
        .option("-o, --output <file>", "write to this file")
        .option("--all", "cover every stored verdict, even after `run --since`")
        .option(
          "--link-base <url>",
          "link each gap to its line under this URL (default: a GitHub or GitLab job's commit)",
        )
        .option(
          "--search-seconds <n>",
          "first search this long for the witnesses of the most material gaps",
          wholeNumber,
        ),
    ),
  async answer({ flags, wantsJson, context }) {
    const { report } = await import("../../operations/report.js");
    // Printed like this, the report has no "Wrote" line after it, and stdout may be a socket.
    const file = flags.output === "/dev/stdout" ? undefined : flags.output;
    const result = await report({ ...flags, output: file }, context);
    const { format, text, output } = result;
    if (output !== undefined) return { result: { format, output }, text: `Wrote ${output}` };
    const isJson = wantsJson && (format === "json" || format === "sarif");
    return { result: isJson ? JSON.parse(text) : result, text, isVerbatim: true };
  },
});

const mergeCommand = defineCommand({
  usage: "merge <files...>",
  description: "Load the JSON reports of all shards, to report and gate them as one run.",
  async answer({ flags, args, context, style }) {
    const { merge } = await import("../../operations/merge.js");
    const result = await merge({ ...flags, files: args }, context);
    const merged = `Merged ${plural(result.shards, "shard")}.`;
    return { result, text: paragraphs(summaryText(result, style), merged) };
  },
});

export const CI_COMMANDS = [gateCommand, reportCommand, mergeCommand];
