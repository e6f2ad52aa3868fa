import { rmSync } from "node:fs";
import { join } from "node:path";
import { COMMAND, run } from "../scripts/commands.mjs";

export const JOBS = "2";

export async function timed(command, options) {
  const started = performance.now();
  const result = await run(command, options);
  return { ...result, seconds: (performance.now() - started) / 1000 };
}

const REPORT_MEMORY = new URL("report-memory.mjs", import.meta.url).href;

export async function mutsieve(root, verb, ...args) {
  const { seconds, stdout, stderr } = await timed([
    process.execPath,
    "--import",
    REPORT_MEMORY,
    process.env.BENCH_COMMAND ?? COMMAND,
    verb,
    "--project",
    root,
    "--json",
    ...args,
  ]);
  return {
    seconds,
    result: JSON.parse(stdout),
    megabytes: Number(/peak kB (\d+)$/.exec(stderr)[1]) / 1024,
  };
}

/** Makes the next run a cold one. The tools stay installed. */
export function forgetRuns(root) {
  for (const path of [join(root, ".mutsieve"), join(process.env.MUTSIEVE_CACHE_DIR, "copies")])
    rmSync(path, { recursive: true });
}

export function printTable(headings, rows) {
  const line = (cells) => `| ${cells.join(" | ")} |`;
  console.log(`${[headings, headings.map(() => "---"), ...rows].map(line).join("\n")}\n`);
}

export const inSeconds = (seconds) => `${seconds.toFixed(seconds < 3 ? 2 : 1)} s`;

export const geometricMean = (numbers) =>
  numbers.reduce((product, each) => product * each, 1) ** (1 / numbers.length);
