// Installs all that the checks need, then runs them. It works before any package is installed.
import { spawn } from "node:child_process";
import { once } from "node:events";

async function succeeds(command, ...args) {
  const [code] = await once(spawn(command, args, { stdio: "inherit" }), "exit");
  return code === 0;
}

// Each of the two keeps one core busy for minutes.
const installs = await Promise.all([succeeds("npm", "ci"), succeeds("npm", "run", "setup")]);
const hasPassed =
  installs.every(Boolean) &&
  (await succeeds("npm", "run", "lint")) &&
  (await succeeds(process.execPath, "scripts/reference.mjs", "--check")) &&
  (await succeeds("npm", "run", "test:python")) &&
  (await succeeds("npx", "vitest", "run"));
process.exitCode = hasPassed ? 0 : 1;
