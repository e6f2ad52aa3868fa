// Links the programs that the tests need into .tools/bin, and installs those that are missing.
// With `--neovim`, it does the same for Neovim, which only `npm run test:neovim` needs.
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, realpathSync, rmSync, symlinkSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

const TOOLS = fileURLToPath(new URL("../.tools", import.meta.url));
const ACTIONLINT_VERSION = "1.7.12";
const NEWER_PYTHONS = ["3.14", "3.13", "3.12"];
const BROWSERS = ["chromium", "google-chrome", "chromium-browser"];
const DEBIAN_POSTGRESQL = "/usr/lib/postgresql";
const MAC_BROWSER = "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome";

function onPath(...names) {
  const folders = process.env.PATH.split(delimiter);
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
}

function run([command, ...args], env = {}) {
  const options = { stdio: "inherit", env: { ...process.env, ...env } };
  const { status, error } = spawnSync(command, args, options);
  if (status !== 0) throw error ?? new Error(`${command} ${args.join(" ")} exited with ${status}`);
}

function installFromDebian(name, needed) {
  if (!onPath("apt-get")) throw new Error(`The tests need ${needed}. Install it.`);
  const apt = [...(process.getuid() === 0 ? [] : ["sudo"]), "apt-get", "-qq"];
  run([...apt, "update"]);
  run([...apt, "install", "-y", "--no-install-recommends", name], {
    DEBIAN_FRONTEND: "noninteractive",
  });
}

function browser() {
  const found = onPath(...BROWSERS) ?? [MAC_BROWSER].find(existsSync);
  if (!found) installFromDebian("chromium", "Chromium or Chrome");
  return found ?? onPath(...BROWSERS);
}

/** The folder of its programs, which Debian keeps off the PATH. */
function postgresql() {
  const find = () => {
    const versions = existsSync(DEBIAN_POSTGRESQL) ? readdirSync(DEBIAN_POSTGRESQL) : [];
    const programs = versions.map((version) => join(DEBIAN_POSTGRESQL, version, "bin/initdb"));
    return programs.findLast(existsSync) ?? onPath("initdb");
  };
  if (!find()) installFromDebian("postgresql", "PostgreSQL");
  return dirname(realpathSync(find()));
}

function actionlint() {
  const found = onPath("actionlint");
  if (found) return found;
  const folder = join(TOOLS, "actionlint");
  if (onPath("micromamba")) {
    const wanted = `actionlint=${ACTIONLINT_VERSION}`;
    run(["micromamba", "create", "-qy", "-p", folder, "-c", "conda-forge", wanted]);
  } else if (onPath("go")) {
    const wanted = `github.com/rhysd/actionlint/cmd/actionlint@v${ACTIONLINT_VERSION}`;
    run(["go", "install", wanted], { GOBIN: join(folder, "bin") });
  } else if (onPath("brew")) {
    run(["brew", "install", "actionlint"]);
    return onPath("actionlint");
  } else {
    throw new Error(
      "The tests need actionlint. Install it, or Go, micromamba or Homebrew to fetch it.",
    );
  }
  return join(folder, "bin/actionlint");
}

/** From 3.12 on, Python has another way to trace, and the tests try both. */
function newerPython() {
  // What is on the PATH may be a version manager's stand-in for a Python that is not active.
  const where = ["-c", "import sys; print(sys.executable, end='')"];
  const found = NEWER_PYTHONS.map((version) => spawnSync(`python${version}`, where))
    .find(({ status }) => status === 0)
    ?.stdout.toString();
  if (found) return found;
  const [version, folder] = [NEWER_PYTHONS[0], join(TOOLS, "newer-python")];
  if (!onPath("micromamba"))
    throw new Error(
      "The tests need Python 3.12 or later too. Install it, or micromamba to fetch it.",
    );
  run(["micromamba", "create", "-qy", "-p", folder, "-c", "conda-forge", `python=${version}`]);
  return join(folder, "bin/python");
}

/** Debian 12's Neovim is too old for `vim.lsp.config`. */
function neovim() {
  const version = spawnSync("nvim", ["--version"]).stdout?.toString() ?? "";
  if (/^NVIM v(0\.1[1-9]|[1-9])/.test(version)) return onPath("nvim");
  if (!onPath("micromamba"))
    throw new Error("This test needs Neovim 0.11 or later. Install it, or micromamba to fetch it.");
  const folder = join(TOOLS, "neovim");
  run(["micromamba", "create", "-qy", "-p", folder, "-c", "conda-forge", "nvim>=0.11"]);
  return join(folder, "bin/nvim");
}

const optional = process.argv.includes("--neovim") ? { neovim } : {};
mkdirSync(join(TOOLS, "bin"), { recursive: true });
for (const [name, find] of Object.entries({
  browser,
  actionlint,
  newerPython,
  postgresql,
  ...optional,
})) {
  const link = join(TOOLS, "bin", name);
  if (existsSync(link)) continue;
  console.error(`Setting up the tests' ${name}`);
  rmSync(link, { force: true });
  symlinkSync(find(), link);
}
