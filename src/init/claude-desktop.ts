// Where Claude Desktop reads its servers, and how it can start one.
import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import { findOnPath } from "../project/interpreter.js";
import { isFolder, listFolder } from "../system/files.js";
import type { Addition } from "./change.js";
import type { Launch } from "./installation.js";

const FILE = "claude_desktop_config.json";

/** WSL puts the Windows user's own programs on the PATH, and so gives away their folder. */
function windowsAppData(): string | undefined {
  return (process.env.PATH ?? "")
    .split(delimiter)
    .map((entry) => /^(.*\/AppData)\/Local\/Microsoft\/WindowsApps\/?$/i.exec(entry)?.[1])
    .find((folder) => folder !== undefined && isFolder(folder));
}

function fileOnWindows(): Omit<Addition, "addTo"> {
  const appData = windowsAppData();
  if (!appData)
    return { path: `%APPDATA%\\Claude\\${FILE}`, obstacle: "your Windows folders were not found" };
  // The packaged program reads its own copy of Roaming.
  const packages = join(appData, "Local/Packages");
  const packaged = listFolder(packages)
    .filter((name) => name.startsWith("Claude_"))
    .map((name) => join(packages, name, "LocalCache/Roaming/Claude"))
    .find(isFolder);
  return { path: join(packaged ?? join(appData, "Roaming/Claude"), FILE) };
}

export function desktopFile(): Omit<Addition, "addTo"> {
  if (process.env.WSL_DISTRO_NAME) return fileOnWindows();
  const folder =
    process.platform === "darwin"
      ? join(homedir(), "Library/Application Support")
      : process.env.XDG_CONFIG_HOME || join(homedir(), ".config");
  return { path: join(folder, "Claude", FILE) };
}

export function desktopLaunch([command, ...args]: Launch): Launch {
  // A desktop program does not have the shell's PATH.
  const launch: Launch = [findOnPath(command) ?? command, ...args];
  const distribution = process.env.WSL_DISTRO_NAME;
  return distribution ? ["wsl.exe", "--distribution", distribution, "--exec", ...launch] : launch;
}
