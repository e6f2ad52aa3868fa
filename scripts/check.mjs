// Installs all that the checks need, then runs them. It works before any package is installed.
import { spawn } from "node:child_process";
import { once } from "node:events";

async function succeeds(command, ...args) {
  const [code] = await once(spawn(command, args, { stdio: "inherit" }), "exit");
  return code === 0;
}

// Each of the two keeps one core busy for minutes.
const installs = await Promise.all([succeeds("npm", "ci"), succeeds("npm", "run", "setup")]);
const shortChecks = async () =>
  (await succeeds("npm", "run", "lint")) &&
  (await succeeds(process.execPath, "scripts/reference.mjs", "--check")) &&
  (await succeeds("npm", "run", "test:python"));
// The short checks use one core, and the integration tests often wait.
const results = installs.every(Boolean)
  ? await Promise.all([shortChecks(), succeeds("npx", "vitest", "run")])
  : installs;
if (installs.every(Boolean) && !results[0])
  console.error("The linters, the check of the docs or the Python tests have failed: see above.");
process.exitCode = results.every(Boolean) ? 0 : 1;
