import { homedir } from "node:os";
import { basename, isAbsolute, join, relative, resolve } from "node:path";
import type { Client } from "../model/clients.js";
import { type Table, tableAt } from "../project/config-files.js";
import { uvEnvironment } from "../project/environments.js";
import { findOnPath } from "../project/interpreter.js";
import type { Project } from "../project/project.js";
import { repositoryTop } from "../project/served-folder.js";
import { isFile, isWithin } from "../system/files.js";
import type { Addition } from "./change.js";
import { desktopFile, desktopLaunch } from "./claude-desktop.js";
import type { Launch } from "./installation.js";
import { addToJson, addToToml, jsonData, tomlData } from "./merge.js";

const NAME = "mutsieve";
// biome-ignore lint/suspicious/noTemplateCurlyInString: the editors expand it.
const WORKSPACE = "${workspaceFolder}";

export interface SetUp extends Addition {
  /** The command in the file, if others get that file too. */
  shared?: Launch;
}

/** Clients pass on few variables, so they must be told of an environment that is only active. */
export function interpreterArguments({ root, interpreter }: Project, isChosen: boolean): string[] {
  const { prefix, executable } = interpreter;
  const isActive = [
    process.env.VIRTUAL_ENV,
    process.env.CONDA_PREFIX,
    uvEnvironment(root),
  ].includes(prefix);
  const isFoundAnyway = [".venv", "venv"].includes(relative(root, prefix));
  if (isFoundAnyway || !(isChosen || isActive)) return [];
  return isWithin(prefix, root) ? ["--venv", relative(root, prefix)] : ["--python", executable];
}

/** Where agents and editors are opened: the top of the repository. At home, files would be global. */
export function clientsFolder(root: string): string {
  const top = repositoryTop(root);
  return isWithin(homedir(), top) ? root : top;
}

const isInProject = (command: string) => command.includes("/") && !isAbsolute(command);

/** The server's command for a client that names the project's folder in full, or by a variable. */
function aimedAt(folder: string, [command, ...args]: Launch): Launch {
  return [isInProject(command) ? `${folder}/${command}` : command, ...args, "--project", folder];
}

/** The server's command for a client that starts it in the client's own folder, maybe a subfolder. */
function fromAnyFolder(root: string, folder: string, [command, ...args]: Launch): Launch {
  const rest = folder ? [...args, "--project", folder] : args;
  if (!isInProject(command)) return [command, ...rest];
  const usesUv = !folder && isFile(join(root, "uv.lock")) && findOnPath("uv") !== undefined;
  return usesUv && command === `.venv/bin/${NAME}`
    ? ["uv", "run", "--no-sync", NAME, ...rest]
    : [join(root, command), ...rest];
}

/** The folder that an entry's arguments name, or "" for the top of the repository. */
function projectOf(args: unknown): string {
  const words = Array.isArray(args)
    ? args.map(String).flatMap((word) => word.split(/(?<=^--project)=/))
    : [];
  const folder = words.includes("--project") ? words[words.indexOf("--project") + 1] : undefined;
  return (folder ?? "").replace(WORKSPACE, ".").replace(/^\.(\/|$)|\/$/g, "");
}

/** The name of this project's entry. The plain one may be another project's already. */
function entryName(servers: Table | undefined, root: string, launch: Launch): string {
  const top = clientsFolder(root);
  const isOurs = (name: string) => {
    const named = projectOf(tableAt(servers, name)?.args);
    return named === projectOf(launch) || resolve(top, named) === root;
  };
  const own = `${NAME}-${basename(root)
    .replace(/[^\w-]+/g, "-")
    .slice(0, 16)}`;
  const taken = Object.keys(servers ?? {}).filter((name) => name.startsWith(NAME));
  const numbered = taken.map((_, index) => `${own}-${index + 2}`);
  return (
    taken.find(isOurs) ?? [NAME, own, ...numbered].find((name) => !taken.includes(name)) ?? own
  );
}

/** `server` is the whole command that serves MCP in the project's folder. */
export function clientSetUp(client: Client, root: string, server: Launch): SetUp {
  const top = clientsFolder(root);
  const folder = relative(top, root);
  const inEditor = aimedAt(join(WORKSPACE, folder), server);
  const inTerminal = fromAnyFolder(root, folder, server);
  const inJson = (file: string, launch: Launch, section = "mcpServers", more = {}): SetUp => ({
    path: resolve(top, file),
    shared: launch,
    addTo(text) {
      const name = entryName(tableAt({ data: jsonData(text) }, "data", section), root, launch);
      return addToJson(text, section, name, { ...more, command: launch[0], args: launch.slice(1) });
    },
  });
  const inToml = (file: string, launch: Launch, section: string): SetUp => ({
    path: resolve(top, file),
    shared: launch,
    addTo(text) {
      const servers = tableAt(tomlData(text), section);
      const name = entryName(servers, root, launch);
      const entry = { command: launch[0], args: launch.slice(1) };
      return tableAt(servers, name) ? text : addToToml(text, [section, name], entry);
    },
  });
  switch (client) {
    case "claude-code":
      return inJson(".mcp.json", inTerminal);
    case "claude-desktop":
      return {
        ...inJson("", desktopLaunch(aimedAt(root, server))),
        ...desktopFile(),
        shared: undefined,
      };
    case "codex":
      return inToml(".codex/config.toml", inTerminal, "mcp_servers");
    case "cursor":
      return inJson(".cursor/mcp.json", inEditor);
    case "gemini":
      return inJson(".gemini/settings.json", inTerminal);
    case "vscode":
      return inJson(".vscode/mcp.json", inEditor, "servers", { type: "stdio" });
  }
}
