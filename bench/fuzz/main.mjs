// `npm run bench:fuzz [-- [--seeds N] FUNCTION...]` looks for crashes that published projects later
// fixed, with mutsieve, Hypothesis's ghostwriter and Atheris. It needs Linux, for /proc.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { COMMAND, install, makeEnvironment, run, scratchFolder } from "../../scripts/commands.mjs";
import { printTable } from "../measure.mjs";

const { values: flags, positionals } = parseArgs({
  options: { seeds: { type: "string", default: "1" } },
  allowPositionals: true,
});
const crashes = JSON.parse(readFileSync(new URL("crashes.json", import.meta.url), "utf8")).filter(
  (crash) => positionals.length === 0 || positionals.includes(crash.function),
);
const scratch = scratchFolder("bench-fuzz-");
const python = await makeEnvironment(join(scratch, "venv"), ["hypothesis", "black", "atheris"]);

async function release(name, version) {
  const folder = join(scratch, `${name}-${version}`);
  if (!existsSync(folder)) await install(python, ["--target", folder, `${name}==${version}`]);
  writeFileSync(join(folder, "pyproject.toml"), "");
  return folder;
}

async function peer(tool, cwd, crash, seed, seconds) {
  const script = join(import.meta.dirname, "peers.py");
  const args = [script, tool, String(seed), String(seconds), JSON.stringify(crash)];
  // Its clock ends it with a signal, which leaves no exit code.
  const { stdout, stderr, exitCode } = await run([python, ...args], { cwd, reject: false });
  if (exitCode) throw new Error(`${tool} failed:\n${stderr}`);
  return stdout.split("\n").filter(Boolean);
}

/** The CPU time of this process's children that have ended, and of theirs. */
function childSeconds() {
  const fields = readFileSync("/proc/self/stat", "utf8").split(") ")[1].split(" ");
  return (Number(fields[13]) + Number(fields[14])) / 100;
}

async function mutsieve(cwd, crash, seed) {
  const file = `${crash.module.replaceAll(".", "/")}.py`;
  const args = ["fuzz", file, "-f", crash.function, "--seed", String(seed), "--python", python];
  const started = childSeconds();
  const { stdout } = await run([process.execPath, COMMAND, ...args, "--no-model", "--json"], {
    cwd,
    reject: false,
  });
  const named = (all) => all.map(({ exception, file, line }) => `${exception} ${file}:${line}`);
  const { crashes, doubts } = JSON.parse(stdout);
  return { crashes: named(crashes), doubts: named(doubts), seconds: childSeconds() - started };
}

const rows = [];
for (const crash of crashes) {
  const [cwd, fixed] = [
    await release(crash.package, crash.broken),
    await release(crash.package, crash.fixed),
  ];
  const [[failure], [later]] = [
    await peer("known", cwd, crash, 0, 20),
    await peer("known", fixed, crash, 0, 20),
  ];
  if (!failure || later?.split(" ")[0] === failure.split(" ")[0])
    throw new Error(`${crash.fixed} does not fix a crash of ${crash.function}.`);
  const found = { crash: 0, doubt: 0, ghostwriter: 0, atheris: 0 };
  let spent = 0;
  for (let seed = 1; seed <= Number(flags.seeds); seed++) {
    const { crashes, doubts, seconds } = await mutsieve(cwd, crash, seed);
    spent += seconds;
    found.crash += crashes.includes(failure);
    found.doubt += doubts.includes(failure);
    for (const tool of ["ghostwriter", "atheris"])
      found[tool] += (await peer(tool, cwd, crash, seed, seconds)).includes(failure);
  }
  rows.push([
    `${crash.package} ${crash.broken}, \`${crash.function.split(".").at(-1)}\``,
    failure.split(" ")[0],
    `${(spent / Number(flags.seeds)).toFixed(1)} s`,
    ...Object.values(found),
  ]);
  console.error(rows.at(-1).join(" | "));
}
printTable(
  [
    "Function",
    "Exception",
    "CPU time",
    "mutsieve: crash",
    "mutsieve: doubt",
    "Ghostwriter",
    "Atheris",
  ],
  rows,
);
