// Tries the Gemini tools against the real service. It needs GEMINI_API_KEY and a built clone.
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const COMMAND = fileURLToPath(new URL("../dist/bin/mutsieve.js", import.meta.url));
const CASES = [
  { inputs: { year: 2024 }, expected: true },
  { inputs: { year: 1900 }, expected: false },
  { inputs: { year: 2000 }, expected: true },
];

// Each step works on what the ones before it wrote.
const STEPS = [
  {
    args: [
      "write-function",
      "Whether a year is a leap year in the Gregorian calendar.",
      ...["--cases", "cases.json", "--output", "leap.py"],
    ],
    holds: ({ status }) => status === "passed",
  },
  { args: ["review", "leap.py"], holds: ({ analysis }) => analysis.recommendations.length > 0 },
  {
    args: ["coverage-tests", "leap.py"],
    holds: ({ coverage }) => coverage.after.percent > coverage.before.percent,
  },
  { args: ["unit-tests", "leap.py"], holds: ({ mutation }) => mutation?.score > 0 },
];

function passes({ args, holds }, cwd) {
  const { status, stdout } = spawnSync(
    process.execPath,
    [COMMAND, ...args, "--json", ...process.argv.slice(2)],
    { cwd, encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] },
  );
  const result = status === 0 ? JSON.parse(stdout) : undefined;
  if (result && holds(result)) {
    console.log(`ok      ${args[0]} ${JSON.stringify(result.usage)}`);
    return true;
  }
  console.log(`FAILED  ${args[0]}, with exit code ${status}\n${stdout}`);
  return false;
}

if (!process.env.GEMINI_API_KEY) {
  console.error("Set GEMINI_API_KEY to run the live check. It uses at least five requests.");
  process.exit(2);
}
const folder = mkdtempSync(join(tmpdir(), "live-check-"));
try {
  writeFileSync(join(folder, "cases.json"), JSON.stringify(CASES));
  process.exitCode = STEPS.every((step) => passes(step, folder)) ? 0 : 1;
} finally {
  rmSync(folder, { recursive: true, force: true });
}
