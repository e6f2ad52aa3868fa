// Each tool makes its own mutants of one module, so only their pace can be compared.
import { readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { COMMAND, install, run } from "../scripts/commands.mjs";
import { inSeconds, JOBS, printTable, timed } from "./measure.mjs";
import { checkOut, PROJECTS } from "./projects.mjs";

const [PROJECT, MODULE] = ["itsdangerous", "src/itsdangerous/signer.py"];
const LONGEST_SECONDS = 300;

const count = (text, pattern) => text.match(pattern).length;
const sumOf = (text, pattern) =>
  [...text.matchAll(pattern)].reduce((total, [, number]) => total + Number(number), 0);

/** `prepare` is not timed. `judged` reads the number of mutants that were tested. */
const TOOLS = {
  mutsieve: {
    packages: [],
    command: [process.execPath, COMMAND, "run", MODULE, "--jobs", JOBS, "--json"],
    judged: ({ stdout }) => JSON.parse(stdout).judged,
  },
  fermut: {
    packages: ["fermut==0.6.1", "pytest-cov"],
    prepare: (options) =>
      run(["fermut", "coverage", "--source", "src", "--tests", "tests"], options),
    command: [
      ...["fermut", "run", MODULE, "--tests", "tests", "--jobs", JOBS, "--coverage", ".coverage"],
      ...["--no-ty-filter", "--json", "out.json"],
    ],
    judged: ({ read }) => count(read("out.json"), /"status": ?"(killed|survived|timed_?out)"/g),
  },
  irradiate: {
    packages: ["irradiate==0.4.3"],
    command: ["irradiate", "run", MODULE, "--workers", JOBS, "--report", "json", "-o", "out.json"],
    judged: ({ read }) => count(read("out.json"), /"status": ?"(Killed|Survived|Timeout)"/g),
  },
  "fest-mutate": {
    packages: ["fest-mutate==0.1.3", "pytest-cov"],
    command: ["fest", "run", "-s", MODULE, "-w", JOBS, "-b", "plugin", "-o", "json"],
    judged: ({ stdout }) => sumOf(stdout, /"mutants_tested": (\d+)/g),
  },
  "pytest-gremlins": {
    packages: ["pytest-gremlins==1.12.2"],
    // The project makes warnings errors, and this plugin causes one.
    command: [
      ...["pytest", "-o", "filterwarnings=", "--gremlins", `--gremlin-targets=${MODULE}`],
      ...["--gremlin-parallel", `--gremlin-workers=${JOBS}`],
    ],
    judged: ({ stdout }) => sumOf(stdout, /^(?:Zapped|Survived|Timeout): (\d+)/gm),
  },
  wesker: {
    packages: ["wesker==1.1.1"],
    command: ["wesker", MODULE, "--json"],
    judged: ({ stdout }) => Number(/"total_mutants": (\d+)/.exec(stdout)[1]),
  },
};

/** Each gets a checkout of its own, since some change the source in place. */
async function pace({ packages, prepare, command, judged }, folder) {
  const root = await checkOut(
    PROJECTS.find(({ name }) => name === PROJECT),
    folder,
  );
  if (packages.length > 0) await install(join(root, ".venv"), packages);
  const options = {
    cwd: root,
    env: { PATH: [join(root, ".venv/bin"), process.env.PATH].join(delimiter) },
  };
  await prepare?.(options);
  const limit = { timeout: LONGEST_SECONDS * 1000, killSignal: "SIGINT", reject: false };
  const { seconds, stdout } = await timed(command, { ...options, ...limit });
  const read = (name) => readFileSync(join(root, name), "utf8");
  const mutants = await judged({ stdout, read });
  return [mutants, inSeconds(seconds), `${((1000 * seconds) / mutants).toFixed(0)} ms`];
}

export async function peers(folder) {
  const rows = [];
  for (const [name, tool] of Object.entries(TOOLS)) {
    const figures = await pace(tool, join(folder, name)).catch((error) => {
      console.error(error.message);
      return ["did not run", "", ""];
    });
    rows.push([name, ...figures]);
  }
  printTable(["Tool", "Mutants judged", "Time", "For each"], rows);
}
