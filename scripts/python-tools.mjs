// Makes the Python environments that the linters and the tests need, once, under .tools/.
// Given names, it makes only those.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

const ENVIRONMENTS = {
  lint: [
    "ruff==0.17.8",
    "mypy==2.5.0",
    "pytest==9.2.0",
    "hypothesis==6.177.3",
    "coverage==7.18.0",
    "freezegun==1.5.5",
    "uv==0.13.15",
  ],
  bare: [],
  pytest: ["pytest==9.2.0"],
  plugins: [
    ...["pytest==9.2.0", "pytest-cov", "pytest-xdist", "pytest-randomly", "pytest-asyncio"],
    ...["pytest-django", "django<5.3", "hypothesis==6.177.3"],
  ],
  frameworks: [
    ...["pytest==9.2.0", "django==5.2.20", "pytest-django==4.14.0", "flask==3.1.3"],
    ...["fastapi==0.168.4", "httpx==0.29.0", "sqlalchemy==2.1.10", "numpy==2.4.6", "pandas==3.1.2"],
  ],
  postgres: [
    ...["pytest==9.2.0", "django==5.2.20", "psycopg[binary]==3.3.11", "psycopg2-binary==2.9.13"],
    "asyncpg==0.32.0",
  ],
  "mcp-client": ["mcp==2.4.1"],
  "mutmut-newest": ["mutmut==3.10.0", "pytest==9.2.0"],
  newer: ["mutmut==3.10.0", "pytest==9.2.0"],
  "mutmut-3.3.1": ["mutmut==3.3.1", "pytest==8.4.2"],
  "mutmut-2.5.1": ["mutmut==2.5.1", "pytest==8.4.2"],
};

const UV = fileURLToPath(new URL("../.tools/lint/bin/uv", import.meta.url));
/** From `ci-tools.mjs`. */
const BASES = { newer: fileURLToPath(new URL("../.tools/bin/newerPython", import.meta.url)) };

/** A distribution optimises its Python, and pyenv does not, which costs the tests a fifth more time. */
const SYSTEM_PYTHON = "/usr/bin/python3";
const isUsable = ["-c", "import ensurepip, sys; sys.exit(sys.version_info < (3, 11))"];
const PYTHON = spawnSync(SYSTEM_PYTHON, isUsable).status === 0 ? SYSTEM_PYTHON : "python3";

function run(command, ...args) {
  const { status, error } = spawnSync(command, args, { stdio: "inherit" });
  if (status !== 0) throw error ?? new Error(`${command} ${args.join(" ")} exited with ${status}`);
}

const wanted = process.argv.slice(2);
for (const [name, packages] of Object.entries(ENVIRONMENTS)) {
  if (wanted.length > 0 && !wanted.includes(name)) continue;
  const folder = fileURLToPath(new URL(`../.tools/${name}`, import.meta.url));
  const marker = `${folder}/packages.txt`;
  if (existsSync(marker) && readFileSync(marker, "utf8") === packages.join("\n")) continue;
  console.error(`Making the Python environment "${name}"`);
  const python = `${folder}/bin/python`;
  const venv = [BASES[name] ?? PYTHON, "-m", "venv", "--clear", folder];
  // uv is far quicker, also at installing pip, and comes with the first environment.
  if (name !== "lint" && existsSync(UV)) {
    run(...venv, "--without-pip");
    run(
      UV,
      "pip",
      "install",
      "--quiet",
      "--compile-bytecode",
      "--python",
      python,
      "pip",
      ...packages,
    );
  } else {
    run(...venv);
    if (packages.length > 0) run(python, "-m", "pip", "install", "--quiet", ...packages);
  }
  writeFileSync(marker, packages.join("\n"));
}
