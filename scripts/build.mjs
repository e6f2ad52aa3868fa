// Compiles the TypeScript, puts every other file under src/ beside it, and bundles the command.
import { spawnSync } from "node:child_process";
import { cpSync, existsSync, rmSync } from "node:fs";
import { createRequire } from "node:module";

// In `npm install --global git+…`, which pre-commit runs, npm leaves the clone without its packages.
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
await (await import("./bundle.mjs")).bundle();
