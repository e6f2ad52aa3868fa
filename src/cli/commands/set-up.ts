import { Option } from "commander";
import {
  CI_SYSTEMS,
  type CiSystem,
  CLIENTS,
  type Client,
  EDITORS,
  type Editor,
} from "../../model/clients.js";
import { ExitCode } from "../../model/errors.js";
import { initOutcomeText, initPlanText, pathsToWrite, prepareText } from "../../text/set-up.js";
import { paragraphs } from "../../text/style.js";
import { defineCommand } from "../command.js";
import { confirm, printable } from "../terminal.js";

interface InitFlags {
  settings?: boolean;
  client?: Client[];
  editor?: Editor;
  skill?: boolean;
  ci?: CiSystem;
  from?: string;
  yes?: boolean;
}

const initCommand = defineCommand<InitFlags>({
  usage: "init",
  description:
    "Set up settings, an MCP client, an editor, the agent skill or CI. It shows the changes first.",
  options: (command) =>
    command
      .option("--settings", "add [tool.mutsieve] to pyproject.toml (the default)")
      .addOption(new Option("--client <names...>", "set up these MCP clients").choices(CLIENTS))
      .addOption(new Option("--editor <name>", "show gaps in this editor").choices(EDITORS))
      .option("--skill", "write the agent skill for killing survivors")
      .addOption(new Option("--ci <system>", "gate pull requests there").choices(CI_SYSTEMS))
      .option("--from <requirement>", "where clients and CI get mutsieve (default: as this copy)")
      .option("-y, --yes", "write without asking"),
  async answer({ flags: { client, yes, ...flags }, wantsJson, context, style }) {
    const { init } = await import("../../operations/init.js");
    const input = { ...flags, clients: client };
    let result = await init({ ...input, write: yes }, context);
    const plan = initPlanText(result, style);
    const canAsk = process.stdin.isTTY && process.stdout.isTTY && !wantsJson;
    const asks = canAsk && !yes && pathsToWrite(result).length > 0;
    if (asks) {
      process.stdout.write(`${printable(plan)}\n\n`);
      if (await confirm("Write this?", context.signal))
        result = await init({ ...input, write: true }, context);
    }
    return {
      result,
      text: paragraphs(!asks && plan, initOutcomeText(result, style)),
      exitCode: result.files.some(({ action }) => action === "manual")
        ? ExitCode.Usage
        : ExitCode.Done,
    };
  },
});

const prepareCommand = defineCommand({
  usage: "prepare",
  description:
    "Install now every tool that mutsieve may need, so that it works with no network. The cache's `tools` folder can be copied to a machine with the same Python and platform.",
  async answer({ flags, context }) {
    const { prepare } = await import("../../operations/prepare.js");
    const result = await prepare(flags, context);
    return { result, text: prepareText(result) };
  },
});

export const SET_UP_COMMANDS = [initCommand, prepareCommand];
