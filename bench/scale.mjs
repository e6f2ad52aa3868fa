import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { withResults } from "../dist/results/results.js";
import { REPOSITORY } from "../scripts/commands.mjs";
import { inSeconds, JOBS, mutsieve, printTable, timed } from "./measure.mjs";
import { checkOut } from "./projects.mjs";

const PYTHON = join(REPOSITORY, ".tools/mutmut-newest/bin/python");
const FUNCTIONS_IN_A_MODULE = 25;
const MUTANTS_IN_A_FUNCTION = 10;

const numbers = (count) => Array.from({ length: count }, (_, index) => index);

const code = (n) =>
  `def f${n}(a, b):\n    total = a * 3 + b\n    if total >= 100:\n        return total - 1\n    return total + 2\n`;

/** Modules of small functions, each with a test that leaves its boundary unchecked. */
function generateProject(root, mutants) {
  for (const folder of ["app", "tests"]) mkdirSync(join(root, folder), { recursive: true });
  writeFileSync(join(root, "app/__init__.py"), "");
  for (const module of numbers(mutants / FUNCTIONS_IN_A_MODULE / MUTANTS_IN_A_FUNCTION)) {
    const each = (write) => numbers(FUNCTIONS_IN_A_MODULE).map(write).join("\n\n");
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
    const cold = await mutsieve(root, "run", "--python", PYTHON, "--jobs", JOBS);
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

/** One such function, and one test with many cases. Its survivors meet them all. */
export async function manyTests(folder) {
  const rows = [];
  for (const cases of [2000, 20_000]) {
    const root = join(folder, `cases-${cases}`);
    mkdirSync(root);
    writeFileSync(join(root, "app.py"), code(0));
    writeFileSync(
      join(root, "test_app.py"),
      `import pytest\nfrom app import f0\n\n\n@pytest.mark.parametrize("n", range(${cases}))\ndef test_f0(n):\n    assert f0(n, 0) == 3 * n + (2 if n < 34 else -1)\n`,
    );
    const suite = await timed([PYTHON, "-m", "pytest", "-q"], { cwd: root });
    const cold = await mutsieve(root, "run", "--python", PYTHON, "--jobs", JOBS);
    const { peakBytes } = await withResults({ project: root }, {}, (results) => results.suite);
    const peaks = [cold.megabytes, peakBytes / 2 ** 20].map((each) => `${each.toFixed(0)} MB`);
    rows.push([cases, inSeconds(suite.seconds), inSeconds(cold.seconds), ...peaks]);
  }
  printTable(["Tests", "pytest", "Cold run", "Node's peak", "Python's peak"], rows);
}

export async function whole(projects, folder) {
  const rows = [];
  for (const project of projects) {
    const cold = await mutsieve(await checkOut(project, folder), "run", "--jobs", JOBS);
    rows.push([project.name, cold.result.counts.total, inSeconds(cold.seconds)]);
  }
  printTable(["Project", "Mutants", "Cold run"], rows);
}
