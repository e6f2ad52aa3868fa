import { chmodSync } from "node:fs";
import { parse as parseToml } from "smol-toml";
import { afterEach, expect, test, vi } from "vitest";
import { planChange, writeChange } from "../../../src/init/change.js";
import { clientSetUp } from "../../../src/init/clients.js";
import { servedFolder } from "../../../src/project/served-folder.js";
import { Project } from "../../support/project.js";

const IN_VENV = [".venv/bin/mutsieve", "mcp"];

afterEach(() => vi.unstubAllEnvs());

function setUp(client, root, launch = ["mutsieve", "mcp"]) {
  const change = planChange(clientSetUp(client, root, launch));
  writeChange(change);
  const data = client === "codex" ? parseToml(change.after) : JSON.parse(change.after);
  return { ...change, servers: data.mcpServers ?? data.mcp_servers ?? data.servers };
}

const repository = (files = {}) =>
  new Project({ ".git/HEAD": "", "api/pyproject.toml": "", "api/api/a.py": "", ...files });

test("a dev dependency starts from any subfolder: through uv, or else by its whole path", () => {
  const project = repository({ "bin/uv": "" });
  chmodSync(project.path("bin/uv"), 0o755);
  vi.stubEnv("PATH", project.path("bin"));
  expect(setUp("codex", project.root, IN_VENV).servers.mutsieve.command).toBe(
    project.path(IN_VENV[0]),
  );
  project.write({ "uv.lock": "" });
  expect(setUp("claude-code", project.root, IN_VENV).servers).toEqual({
    mutsieve: { command: "uv", args: ["run", "--no-sync", "mutsieve", "mcp"] },
  });
});

test("a project in a subfolder is set up at the top, and is found from every folder", () => {
  const project = repository();
  const root = project.path("api");
  expect(setUp("claude-code", root)).toMatchObject({
    path: project.path(".mcp.json"),
    servers: { mutsieve: { args: ["mcp", "--project", "api"] } },
  });
  const { command, args } = setUp("vscode", root, IN_VENV).servers.mutsieve;
  expect(`${command} ${args.at(-1)}`).toMatch(
    /^(\$\{workspaceFolder}\/api)\/\.venv\/bin\/mutsieve \1$/,
  );
  const starts = [project.root, root, project.path("api/api")];
  expect(starts.map((here) => servedFolder("api", here))).toEqual(["api", root, root]);
  expect(servedFolder(".", project.path("api/api"))).toBe(".");
});

test("a repository of the home folder gets no files, which would count for every project", () => {
  const home = repository();
  vi.stubEnv("HOME", home.root);
  expect(setUp("cursor", home.path("api")).path).toBe(home.path("api/.cursor/mcp.json"));
});

test.each(["claude-desktop", "codex", "cursor"])("%s gets one entry for each project", (client) => {
  const project = repository();
  vi.stubEnv("HOME", new Project().root);
  vi.stubEnv("XDG_CONFIG_HOME", "");
  const roots = ["api", ".", "old/api", "older/api"].map((folder) => project.path(folder));
  const { servers } = roots.map((root) => setUp(client, root)).at(-1);
  expect(Object.keys(servers).sort()).toEqual([
    "mutsieve",
    "mutsieve-api",
    "mutsieve-api-2",
    "mutsieve-project",
  ]);
  expect(servers["mutsieve-api"].args.at(-1)).toMatch(/old\/api$/);
  expect(roots.map((root) => setUp(client, root).action)).toEqual(Array(4).fill("keep"));
});

test("under WSL, Claude Desktop's file on Windows starts the server through wsl.exe", () => {
  const programs = "AppData/Local/Microsoft/WindowsApps";
  const packaged = "AppData/Local/Packages/Claude_abc/LocalCache/Roaming/Claude";
  const [windows, { root }] = [new Project({ [`${programs}/a.exe`]: "" }), repository()];
  const launch = ["/opt/mutsieve", "mcp"];
  vi.stubEnv("WSL_DISTRO_NAME", "Ubuntu");
  vi.stubEnv("PATH", "/usr/bin");
  expect(setUp("claude-desktop", root, launch)).toMatchObject({
    action: "manual",
    path: "%APPDATA%\\Claude\\claude_desktop_config.json",
  });
  vi.stubEnv("PATH", `/usr/bin:${windows.path(programs)}`);
  expect(setUp("claude-desktop", root, launch)).toMatchObject({
    path: windows.path("AppData/Roaming/Claude/claude_desktop_config.json"),
    servers: {
      mutsieve: {
        command: "wsl.exe",
        args: ["--distribution", "Ubuntu", "--exec", ...launch, "--project", root],
      },
    },
  });
  windows.write({ [`${packaged}/logs`]: "" });
  expect(setUp("claude-desktop", root, launch).path).toContain(packaged);
});
