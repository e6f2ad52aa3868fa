import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { REPOSITORY } from "../scripts/commands.mjs";
import { inSeconds, JOBS, mutsieve, printTable } from "./measure.mjs";

const FUNCTIONS_IN_A_MODULE = 25;
const MUTANTS_IN_A_FUNCTION = 10;

const numbers = (count) => Array.from({ length: count }, (_, index) => index);

/** Modules of small functions, each with a test that leaves its boundary unchecked. */
function generateProject(root, mutants) {
  for (const folder of ["app", "tests"]) mkdirSync(join(root, folder), { recursive: true });
  writeFileSync(join(root, "app/__init__.py"), "");
  for (const module of numbers(mutants / FUNCTIONS_IN_A_MODULE / MUTANTS_IN_A_FUNCTION)) {
    const each = (write) => numbers(FUNCTIONS_IN_A_MODULE).map(write).join("\n\n");
    const code = (n) =>
      `def f${n}(a, b):\n    total = a * 3 + b\n    if total >= 100:\n        return total - 1\n    return total + 2\n`;
    const test = (n) =>
      `def test_f${n}():\n    assert m.f${n}(2, 1) == 9\n    assert m.f${n}(50, 1) == 150\n`;
    writeFileSync(join(root, `app/m${module}.py`), each(code));
    writeFileSync(
      join(root, `tests/test_m${module}.py`),
      `from app import m${module} as m\n\n\n${each(test)}`,
    );
  }
}

export async function scale(folder) {
  const rows = [];
  for (const mutants of [5000, 50_000]) {
    const root = join(folder, `generated-${mutants}`);
    generateProject(root, mutants);
    const python = join(REPOSITORY, ".tools/mutmut-newest/bin/python");
    const cold = await mutsieve(root, "run", "--python", python, "--jobs", JOBS);
    const reads = [
      await mutsieve(root, "results"),
      await mutsieve(root, "survivors"),
      await mutsieve(root, "show", "m3.f7__mutmut_5"),
    ];
    rows.push([
      cold.result.counts.total,
      inSeconds(cold.seconds),
      `${cold.megabytes.toFixed(0)} MB`,
      ...reads.map(({ seconds }) => inSeconds(seconds)),
    ]);
  }
  printTable(["Mutants", "Cold run", "Node's peak", "`results`", "`survivors`", "`show`"], rows);
}
