// Compiles the TypeScript, puts every other file under src/ beside it, and bundles the command.
import { spawnSync } from "node:child_process";
import { cpSync, existsSync, readFileSync, rmSync } from "node:fs";
import { createRequire } from "node:module";

/** The packages that most calls load. */
const BUNDLED = [
  "@exodus/bytes",
  "@modelcontextprotocol/server",
  "which",
  "commander",
  "diff",
  "env-paths",
  "execa",
  "fastest-levenshtein",
  "smol-toml",
  "zod",
];

// In `npm install --global git+…`, npm leaves the clone without its packages.
if (!existsSync("node_modules/typescript")) {
  const flags = ["--global=false", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund"];
  spawnSync("npm", ["ci", ...flags], { stdio: ["ignore", 2, 2] });
}

const tsc = createRequire(import.meta.url).resolve("typescript/bin/tsc");

rmSync("dist", { recursive: true, force: true });
const { status } = spawnSync(process.execPath, [tsc, ...process.argv.slice(2)], {
  stdio: ["ignore", 2, 2],
});
cpSync("src", "dist", { recursive: true, filter: (path) => !path.endsWith(".ts") });
if (status !== 0) process.exit(status ?? 1);

const { dependencies } = JSON.parse(readFileSync("package.json", "utf8"));
const external = Object.keys(dependencies).filter((name) => !BUNDLED.includes(name));
await (await import("./bundle.mjs")).bundle("dist/cli/main.js", "dist/bin", external);
