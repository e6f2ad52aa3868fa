// `npm run matrix [-- NAME...]` installs mutsieve as a stranger would, and tries it in other
// environments. It needs micromamba, for other Pythons and Node 22, and root for the other user.
import assert from "node:assert/strict";
import { chmodSync, cpSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { makeEnvironment, REPOSITORY, run, scratchFolder } from "./commands.mjs";

const NOBODY = 65534;
const folder = scratchFolder("matrix-");
chmodSync(folder, 0o755);
process.env.MUTSIEVE_CACHE_DIR = join(folder, "cache");
for (const name of ["VIRTUAL_ENV", "CONDA_PREFIX"]) delete process.env[name];

const NEW_SYNTAX = {
  "3.10":
    "def kind(x):\n    match x:\n        case []:\n            return x\n        case _:\n            return None\n",
  3.11: "def first(x):\n    try:\n        x = x + x\n    except* TypeError:\n        pass\n    return x\n",
  3.12: "type Pair[T] = tuple[T, T]\n\n\ndef twice[T](x: T) -> T:\n    return x + x\n",
};

let made = 0;
function newFolder() {
  const path = join(folder, String(++made));
  mkdirSync(path);
  return path;
}

function demo() {
  const root = newFolder();
  cpSync(join(REPOSITORY, "fixtures/demo"), root, {
    recursive: true,
    filter: (path) => !path.endsWith(".mutsieve"),
  });
  return root;
}

async function fromCondaForge(...packages) {
  const prefix = join(newFolder(), "env");
  await run([
    "micromamba",
    "create",
    "--yes",
    "--quiet",
    "-p",
    prefix,
    "-c",
    "conda-forge",
    ...packages,
  ]);
  return prefix;
}

async function installTarball(options = {}) {
  const home = newFolder();
  await run(["npm", "pack", "--pack-destination", home], { cwd: REPOSITORY });
  writeFileSync(join(home, "package.json"), '{"type": "module"}');
  const tarball = readdirSync(home).find((name) => name.endsWith(".tgz"));
  await run(["npm", "install", `./${tarball}`], { cwd: home, ...options });
  return home;
}

const home = await installTarball();
const INSTALLED = [process.execPath, join(home, "node_modules/.bin/mutsieve")];

async function expectRun(root, { command = INSTALLED, args = [], ...options } = {}) {
  const { stdout } = await run([...command, "run", "--json", ...args], { cwd: root, ...options });
  const { files, notMutated, survivors } = JSON.parse(stdout);
  const { killed, survived } = files.find(({ file }) => file.endsWith("pricing.py")).counts;
  assert.deepEqual({ killed, survived, notMutated }, { killed: 8, survived: 14, notMutated: [] });
  assert.equal(survivors[0].tier, "material");
  const killing = await run([...command, "kill", "--json", "--dry-run"], { cwd: root, ...options });
  assert.match(killing.stdout, /def test_/);
  return files;
}

async function expectHandshake(command) {
  const params = {
    protocolVersion: "2025-06-18",
    capabilities: {},
    clientInfo: { name: "matrix", version: "1" },
  };
  const input = `${JSON.stringify({ jsonrpc: "2.0", id: 1, method: "initialize", params })}\n`;
  const { stdout } = await run([...command, "mcp"], { cwd: demo(), input });
  assert.equal(JSON.parse(stdout).result.serverInfo.name, "mutsieve");
}

async function tryPython(version, pytest) {
  const base = join(
    await fromCondaForge(version === "newest" ? "python" : `python=${version}`),
    "bin/python",
  );
  const root = demo();
  const { stdout } = await run([
    await makeEnvironment(join(root, ".venv"), [pytest], base),
    "--version",
  ]);
  const minor = Number(stdout.split(".")[1]);
  const usable = Object.entries(NEW_SYNTAX).filter(([since]) => Number(since.slice(2)) <= minor);
  writeFileSync(join(root, "src/parcels/modern.py"), usable.map(([, code]) => code).join("\n\n"));
  assert((await expectRun(root)).some(({ file }) => file.endsWith("modern.py")));
  return stdout;
}

const CHECKS = {
  async tarball() {
    await expectRun(demo());
    await expectHandshake(INSTALLED);
  },
  async types() {
    const program =
      'import { type RunResult, run } from "mutsieve";\nconst result: RunResult = await run({ project: "demo" });\nconst score: number | null = result.score;\nconsole.log(score);\n';
    writeFileSync(join(home, "use.ts"), program);
    cpSync(demo(), join(home, "demo"), { recursive: true });
    await run(["npm", "install", "typescript@6", "@types/node@20"], { cwd: home });
    await run(["npx", "tsc", "--strict", "--module", "nodenext", "--types", "node", "use.ts"], {
      cwd: home,
    });
    assert.match((await run([process.execPath, "use.js"], { cwd: home })).stdout, /^36\.3/);
  },
  "python-3.10": () => tryPython("3.10", "pytest==7.*"),
  "python-3.12": () => tryPython("3.12", "pytest==8.*"),
  "python-3.13": () => tryPython("3.13", "pytest==9.*"),
  "python-newest": () => tryPython("newest", "pytest"),
  async conda() {
    await expectRun(demo(), { env: { CONDA_PREFIX: await fromCondaForge("python=3.12") } });
  },
  async poetry() {
    const [root, tools] = [demo(), newFolder()];
    await makeEnvironment(join(tools, "env"), ["poetry"]);
    const env = {
      PATH: [process.env.PATH, join(tools, "env/bin")].join(delimiter),
      POETRY_VIRTUALENVS_PATH: tools,
    };
    writeFileSync(join(root, "README.md"), "");
    await run(["poetry", "install"], { cwd: root, env });
    assert.match(
      (await run([...INSTALLED, "doctor"], { cwd: root, env })).stdout,
      /Poetry's environment/,
    );
    await expectRun(root, { env });
  },
  async "other-user"() {
    const [root, userHome] = [demo(), newFolder()];
    const python = join(await fromCondaForge("python=3.12"), "bin/python");
    await run(["chown", "-R", `${NOBODY}`, root, userHome]);
    const env = { HOME: userHome, MUTSIEVE_CACHE_DIR: undefined, XDG_CACHE_HOME: undefined };
    await expectRun(root, { args: ["--python", python], uid: NOBODY, gid: NOBODY, env });
  },
  async "node-22"() {
    const prefix = await fromCondaForge("nodejs=22");
    const env = {
      PATH: [join(prefix, "bin"), process.env.PATH].join(delimiter),
      npm_config_nodedir: prefix,
    };
    const command = [
      join(prefix, "bin/node"),
      join(await installTarball({ env }), "node_modules/.bin/mutsieve"),
    ];
    await expectRun(demo(), { command });
    await expectHandshake(command);
  },
  async "npx-git"() {
    const command = ["npx", "--yes", "--cache", newFolder(), `git+file://${REPOSITORY}`];
    await expectRun(demo(), { command });
    await expectHandshake(command);
  },
};

const asked = process.argv.slice(2);
for (const name of asked.length > 0 ? asked : Object.keys(CHECKS)) {
  try {
    console.log(`ok      ${name} ${(await CHECKS[name]()) ?? ""}`);
  } catch (error) {
    console.log(`FAILED  ${name}: ${error.message}`);
    process.exitCode = 1;
  }
}
