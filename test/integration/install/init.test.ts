import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { execa } from "execa";
import { parse as parseToml } from "smol-toml";
import { expect, onTestFinished, test } from "vitest";
import { parse as parseYaml } from "yaml";
import { createProgram } from "../../../dist/cli/program.js";
import { init } from "../../../dist/index.js";
import { TOOLS } from "../../../dist/mcp/tools/index.js";
import { CLIENTS } from "../../../dist/model/clients.js";
import { readProjectFiles } from "../../../dist/project/project.js";
import { WORKFLOW_WITH_DATABASE } from "../../support/github.js";
import { COMMAND, Project, python, REPOSITORY, scratchFolder } from "../../support/project.js";
import { git, SHOP } from "../../support/shop.js";

const FROM = "git+https://example.com/mutsieve.git@v1";
const write = (project, input = {}) =>
  init({ project: project.root, python: python(), write: true, ...input });

test("it shows first, adds to what is there, and does nothing the second time", async () => {
  const pyproject = `\ufeff# Ours\r\n${SHOP["pyproject.toml"].replaceAll("\n", "\r\n")}`;
  const files = {
    ...SHOP,
    "pyproject.toml": pyproject,
    ".claude/skills/mutsieve/SKILL.md": "Ours",
  };
  const project = new Project(files);
  project.env = { HOME: project.path("home"), XDG_CONFIG_HOME: "" };
  const all = ["--settings", "--skill", "--ci", "github", "--client", ...CLIENTS];
  const before = project.snapshot();

  const shown = await project.mutsieve("init", ...all);
  expect(shown.stdout).toContain('+source_paths = ["src"]');
  expect(shown.stdout).toContain("Nothing was written. Add --yes");
  expect(project.snapshot()).toEqual(before);

  const { files: changed } = await project.json("init", "--yes", ...all);
  expect(changed.filter(({ action }) => action === "create")).toHaveLength(CLIENTS.length + 2);
  expect(project.read("pyproject.toml")).toBe(
    `${pyproject}\r\n[tool.mutsieve]\r\nsource_paths = ["src"]\r\noperators = "all"\r\n`,
  );
  expect(project.read(".claude/skills/mutsieve/SKILL.md")).toBe("Ours");

  const after = project.snapshot();
  const again = await project.json("init", "--yes", ...all);
  expect(new Set(again.files.map(({ action }) => action))).toEqual(new Set(["keep"]));
  expect([again.notes, project.snapshot()]).toEqual([[], after]);
});

test.each([
  ["y\n", true],
  ["\n", false],
  ["\x04", false],
])("at a terminal, the answer %j writes: %s", async (input, writes) => {
  const project = new Project(SHOP);
  const spawn = "import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))";
  const command = [process.execPath, COMMAND, "init", "--python", python()];
  const { stdout } = await execa(python(), ["-c", spawn, ...command], { cwd: project.root, input });
  expect(stdout).toMatch(/operators = "all"[\s\S]*Write this\? \[y\/N]/);
  expect(project.read("pyproject.toml").includes("[tool.mutsieve]")).toBe(writes);
});

test("a file that cannot take the addition is left, and the addition is shown", async () => {
  const utf16 = Buffer.from("\ufeff{}", "utf16le");
  const files = { ".mcp.json": "{", ".gemini/settings.json": utf16, ".codex": "" };
  const project = new Project({ ...SHOP, ...files });
  const before = project.snapshot();
  const clients = ["claude-code", "gemini", "codex"];
  const answer = await project.mutsieve("init", "--yes", "--client", ...clients);
  expect([answer.exitCode, project.snapshot()]).toEqual([2, before]);
  expect(answer.stdout).toMatch(
    /\.mcp\.json, as it is not valid JSON at line 1. Add this[\s\S]*"mcpServers"/,
  );
  expect(answer.stdout).toContain("settings.json, as it is not saved as UTF-8");
  expect(answer.stdout).toContain("config.toml, as .codex is not a folder");
});

test("the settings name the sources that were discovered, and no others", async () => {
  const names = ["main.py", "app/__init__.py", "app/a.py", "app/migrations/m.py", "app/b_pb2.py"];
  const project = new Project(
    Object.fromEntries([...names, "docs/conf.py"].map((n) => [n, "a = 1\n"])),
  );
  const { sources } = readProjectFiles(project.root).layout;
  await write(project);
  expect(parseToml(project.read("pyproject.toml")).tool.mutsieve).toEqual({
    source_paths: ["app", "main.py"],
    exclude: ["app/b_pb2.py", "app/migrations"],
    operators: "all",
  });
  expect(readProjectFiles(project.root).layout.sources).toEqual(sources);
});

test("settings that the user has, for mutsieve or for mutmut, are not contradicted", async () => {
  const text =
    '[tool.mutmut]\nsource_paths = ["src/shop"]\n[tool.mutsieve]\noperators = "mutmut"\n';
  const { files } = await write(new Project({ ...SHOP, "pyproject.toml": text }));
  expect(files).toMatchObject([{ action: "keep" }]);
});

test("the operators stay as they are where a gate was set for them", async () => {
  const text = '[tool.mutsieve]\nsource_paths = ["src"]\nmin_score = 80\n';
  const { files } = await write(new Project({ ...SHOP, "pyproject.toml": text }));
  expect(files).toMatchObject([{ action: "keep" }]);
});

test("an editor that follows the set-up reaches the server, and the project's interpreter", async () => {
  const project = new Project(SHOP, { name: "a b'c" });
  await write(project, { clients: ["vscode"] });
  const { command, args } = JSON.parse(project.read(".vscode/mcp.json")).servers.mutsieve;
  const expanded = args.map((word) => word.replace(/\$\{workspaceFolder}/, project.root));
  const client = new Client({ name: "test", version: "1" });
  const env = { MUTSIEVE_CACHE_DIR: process.env.MUTSIEVE_CACHE_DIR };
  await client.connect(new StdioClientTransport({ command, args: expanded, cwd: "/", env }));
  onTestFinished(() => client.close());
  const { content } = await client.callTool({ name: "run_tests", arguments: {} });
  expect(content[0].text).toContain("2 passed");
  expect(args).toContain(python());
});

test("a dev dependency is started by its path in the project", async () => {
  const project = new Project(SHOP);
  await execa(python("bare"), ["-m", "venv", "--without-pip", project.path(".venv")]);
  const site = "import site; print(site.getsitepackages()[0])";
  const { stdout } = await execa(project.path(".venv/bin/python"), ["-c", site]);
  mkdirSync(join(stdout, "mutsieve-1.dist-info"));
  symlinkSync(COMMAND, project.path(".venv/bin/mutsieve"));
  const { notes } = await write(project, { python: undefined, clients: ["codex", "cursor"] });
  expect(parseToml(project.read(".codex/config.toml")).mcp_servers.mutsieve).toEqual({
    command: project.path(".venv/bin/mutsieve"),
    args: ["mcp"],
  });
  expect(project.read(".cursor/mcp.json")).toMatch(/"\$\{workspaceFolder}\/\.venv\/bin\/mutsieve"/);
  expect(notes).toEqual([expect.stringContaining("a path of this machine")]);
});

test("the skill names only commands, flags and tools that exist", async () => {
  const project = new Project(SHOP);
  await write(project, { skill: true, from: FROM });
  const skill = project.read(".agents/skills/mutsieve/SKILL.md");
  expect(parseYaml(skill.split("---")[1])).toEqual({
    name: "mutsieve",
    description: expect.any(String),
  });
  expect(skill).toContain(`${FROM} mutsieve\n`);
  const { commands } = createProgram(() => {});
  const named = [...skill.matchAll(/`mutsieve (\w+)[^`-]*(--[\w-]+)?/g)];
  expect(named.length).toBeGreaterThan(6);
  for (const [, verb, flag = "--json"] of named)
    expect(commands.find((each) => each.name() === verb).helpInformation()).toContain(flag);
  for (const [, tool] of skill.matchAll(/\(`(\w+)`\)/g))
    expect(TOOLS.map(({ name }) => name)).toContain(tool);
});

test("actionlint accepts the workflows, with the Action and without, in a subfolder too", async () => {
  const inFolder = (folder) =>
    Object.entries(SHOP).map(([name, text]) => [`${folder}/${name}`, text]);
  const repository = new Project(Object.fromEntries(["a: b", "c", "d"].flatMap(inFolder)));
  repository.write({ "action/action.yml": readFileSync(join(REPOSITORY, "action.yml")) });
  repository.write({ ".github/workflows/test.yml": WORKFLOW_WITH_DATABASE });
  git(repository.root, "init", "--quiet");
  const at = (folder) => ({ root: repository.path(folder) });
  await write(at("a: b"), { ci: "github", from: FROM });
  await write(at("c"), { ci: "github", from: "git+https://github.com/o/r.git@v1" });
  await write(at("d"), { ci: "github" });
  // As a local action, its inputs are checked too.
  const withAction = ".github/workflows/mutsieve-c.yml";
  repository.write({ [withAction]: repository.read(withAction).replaceAll("o/r@v1", "./action") });
  const { stderr } = await execa(join(REPOSITORY, ".tools/bin/actionlint"), ["-verbose"], {
    cwd: repository.root,
  });
  expect(stderr).toContain("Found 0 errors in 4 files");
});

test("the GitLab job joins a pipeline's own stages, and leaves the rule to the settings", async () => {
  const pipeline = "# Ours\nstages: [check, ship]\n";
  const settings = "[tool.mutsieve]\nmin_score = 80\n";
  const project = new Project({ ...SHOP, ".gitlab-ci.yml": pipeline, "pyproject.toml": settings });
  const { notes } = await write(project, { ci: "gitlab" });
  expect(project.read(".gitlab-ci.yml").startsWith(pipeline)).toBe(true);
  const job = parseYaml(project.read(".gitlab-ci.yml")).mutsieve;
  expect(job.stage).toBe("check");
  expect(job.script[0]).toContain("mutsieve gate --refuse-lost-kills\n");
  expect(notes).toEqual([expect.stringContaining("give --from")]);
  // With no source named, it must not guess at a package index.
  const install = await execa("sh", ["-c", job.before_script[0]], { reject: false });
  expect(install.stderr).toContain("MUTSIEVE_FROM: set this CI variable");
});

test("a folder with no Python source is refused", async () => {
  await expect(write({ root: scratchFolder() })).rejects.toThrow("No Python source");
});
