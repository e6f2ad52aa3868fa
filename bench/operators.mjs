// The further operators: how many mutants they make, what those cost, and whether their verdicts hold.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { FURTHER_OPERATORS } from "../dist/model/operators.js";
import { COMMAND, REPOSITORY, run } from "../scripts/commands.mjs";
import { inSeconds, JOBS, mutsieve, printTable } from "./measure.mjs";
import { withoutTest } from "./mutants.mjs";
import { APPLICATIONS, checkOut, unpackWheel } from "./projects.mjs";
import { checkSample } from "./verdicts.mjs";

const PYTHON = join(REPOSITORY, ".tools/mutmut-newest/bin/python");
const REPORT_USE = `
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
use = resource.getrusage(resource.RUSAGE_CHILDREN)
print(use.ru_utime + use.ru_stime, use.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10), file=sys.stderr)`;

/** A Node script's JSON, the CPU time of all its processes, and the peak memory of the largest. */
async function measured(...command) {
  const { stdout, stderr } = await run([PYTHON, "-c", REPORT_USE, process.execPath, ...command]);
  const [seconds, megabytes] = stderr.split("\n").at(-1).split(" ").map(Number);
  return { result: JSON.parse(stdout), seconds, megabytes };
}

const generated = (root) => measured(join(REPOSITORY, "bench/generate.mjs"), root, PYTHON);
const times = (ratio) => `${ratio.toFixed(2)}x`;

export async function mutantCounts(libraries, folder) {
  const rows = [];
  for (const project of [...libraries, ...APPLICATIONS]) {
    const { mutmut, all } = (await generated(await unpackWheel(project, folder))).result;
    rows.push([`${project.name} ${project.version}`, mutmut, all, times(all / mutmut)]);
  }
  printTable(["Project", "`mutmut`", "`all`", "Ratio"], rows);
}

export async function furtherVerdicts(projects, folder) {
  const rows = [];
  for (const project of projects) {
    const root = await checkOut(project, folder);
    const costs = [];
    for (const operators of ["mutmut", FURTHER_OPERATORS.join()]) {
      await mutsieve(root, "clean");
      const flags = ["--project", root, "--json", "--jobs", JOBS, "--operators", operators];
      const leftOut = withoutTest(project.unsafeTest);
      const { result, seconds } = await measured(COMMAND, "run", ...flags, "--", ...leftOut);
      costs.push(seconds / result.judged);
    }
    const counts = await checkSample(project, root);
    rows.push([`${project.name} ${project.version}`, ...counts, times(costs[1] / costs[0])]);
  }
  printTable(["Project", "Checked", "Wrong", "CPU time a mutant, beside mutmut's"], rows);
}

/** Each gives a function's body, about `count` lines long. */
const SHAPES = {
  statements: (count) =>
    Array.from({ length: count / 2 }, (_, n) => [
      `if a > ${n}:`,
      `    b.add(int(a) + ${n})`,
    ]).flat(),
  "one table": (count) => [
    "return {",
    ...Array.from({ length: count }, (_, n) => `    "k${n}": int(a) + ${n},`),
    "}",
  ],
  "one call": (count) => [
    "return b(",
    ...Array.from({ length: count }, (_, n) => `    k${n}=int(a) + ${n},`),
    ")",
  ],
};

export async function generation(folder) {
  const rows = [];
  for (const [shape, body] of Object.entries(SHAPES)) {
    const runs = [];
    for (const count of [250, 2500]) {
      const root = join(folder, `${shape}-${count}`);
      mkdirSync(root, { recursive: true });
      writeFileSync(join(root, "long.py"), `${["def f(a, b):", ...body(count)].join("\n    ")}\n`);
      runs.push(await generated(root));
    }
    const [short, long] = runs;
    rows.push([
      shape,
      ...runs.map((each) => `${inSeconds(each.seconds)}, ${each.megabytes.toFixed(0)} MB`),
      ...["seconds", "megabytes"].map((key) => times(long[key] / short[key])),
    ]);
  }
  printTable(["Function", "250 lines", "2,500 lines", "CPU time", "Memory"], rows);
}
