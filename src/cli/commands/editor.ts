import { defineCommand } from "../command.js";

const lspCommand = defineCommand<{ judgeOnSave?: boolean }>({
  usage: "lsp",
  description: "Serve the Language Server Protocol on stdin and stdout, to show gaps in an editor.",
  options: (command) =>
    command
      .option("--judge-on-save", "judge the open source files whenever a file is saved")
      .option("--stdio", "changes nothing; some editors add it"),
  async answer({ flags, context }) {
    const { serve } = await import("../../lsp/server.js");
    await serve(flags, context.signal);
    return undefined;
  },
});

export const EDITOR_COMMANDS = [lspCommand];
