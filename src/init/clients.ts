import { homedir } from "node:os";
import { isAbsolute, join, relative } from "node:path";
import type { Client } from "../model/clients.js";
import { findOnPath } from "../project/interpreter.js";
import type { Project } from "../project/project.js";
import { isWithin } from "../system/files.js";
import type { Addition } from "./change.js";
import type { Launch } from "./installation.js";
import { addToJson, addToToml, hasTomlTable } from "./merge.js";

const NAME = "mutsieve";
// biome-ignore lint/suspicious/noTemplateCurlyInString: the editors expand it.
const WORKSPACE = "${workspaceFolder}";

type Server = { command: string; args: string[] };

/** Clients pass on few variables, so they must be told of an environment that is only active. */
export function interpreterArguments({ root, interpreter }: Project, isChosen: boolean): string[] {
  const { prefix, executable } = interpreter;
  const isActive = [process.env.VIRTUAL_ENV, process.env.CONDA_PREFIX].includes(prefix);
  const isFoundAnyway = [".venv", "venv"].includes(relative(root, prefix));
  if (isFoundAnyway || !(isChosen || isActive)) return [];
  return isWithin(prefix, root) ? ["--venv", relative(root, prefix)] : ["--python", executable];
}

/** For a client that does not start its servers in the project's folder. */
function aimedAt(folder: string, { command, args }: Server): Server {
  const isInProject = command.includes("/") && !isAbsolute(command);
  return {
    command: isInProject ? `${folder}/${command}` : command,
    args: [...args, "--project", folder],
  };
}

function desktopFolder(): string {
  if (process.platform === "darwin") return join(homedir(), "Library/Application Support/Claude");
  return join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "Claude");
}

function inJson(path: string, section: string, server: Server & { type?: string }): Addition {
  return { path, addTo: (text) => addToJson(text, section, NAME, server) };
}

const SET_UPS: Record<Client, (root: string, server: Server) => Addition> = {
  "claude-code": (root, server) => inJson(join(root, ".mcp.json"), "mcpServers", server),
  "claude-desktop"(root, server) {
    const { command, args } = aimedAt(root, server);
    // A desktop program does not have the shell's PATH.
    const absolute = { command: findOnPath(command) ?? command, args };
    return inJson(join(desktopFolder(), "claude_desktop_config.json"), "mcpServers", absolute);
  },
  codex(root, server) {
    const table = ["mcp_servers", NAME];
    return {
      path: join(root, ".codex/config.toml"),
      addTo: (text) => (hasTomlTable(text, table) ? text : addToToml(text, table, server)),
    };
  },
  cursor: (root, server) =>
    inJson(join(root, ".cursor/mcp.json"), "mcpServers", aimedAt(WORKSPACE, server)),
  gemini: (root, server) => inJson(join(root, ".gemini/settings.json"), "mcpServers", server),
  vscode: (root, server) =>
    inJson(join(root, ".vscode/mcp.json"), "servers", {
      type: "stdio",
      ...aimedAt(WORKSPACE, server),
    }),
};

/** `server` is the whole command that serves MCP in the project's folder. */
export function clientAddition(client: Client, root: string, [command, ...args]: Launch): Addition {
  return SET_UPS[client](root, { command, args });
}
