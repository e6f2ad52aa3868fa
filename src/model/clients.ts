/** The MCP clients, the editors and the CI systems that `init` can set up. */
export const CLIENTS = [
  "claude-code",
  "claude-desktop",
  "codex",
  "cursor",
  "gemini",
  "vscode",
] as const;
export type Client = (typeof CLIENTS)[number];

export const EDITORS = ["neovim", "helix", "zed"] as const;
export type Editor = (typeof EDITORS)[number];

export const CI_SYSTEMS = ["github", "gitlab"] as const;
export type CiSystem = (typeof CI_SYSTEMS)[number];
