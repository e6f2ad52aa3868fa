// `npm run test:differential` tries 500 projects. SEEDS=FIRST-LAST tries others.
import { existsSync, rmSync } from "node:fs";
import { expect, test } from "vitest";
import { chooser, edit, LIBRARY, makeModel, render } from "../../support/generated-project.js";
import { isDetected, passesWith } from "../../support/plain-pytest.js";
import { Project, python } from "../../support/project.js";

const [first, last = first] = (process.env.SEEDS ?? "1-2").split("-").map(Number);
const seeds = Array.from({ length: last - first + 1 }, (_, index) => first + index);
/** A warm run that equals plain pytest equals a right cold one, so the long mode makes fewer. */
const hasColdRun = (seed) => seeds.length < 50 || seed % 10 === 0;

process.env.PYTHONPATH = new Project({ "shelf.py": LIBRARY }).root;

function write(project, files) {
  for (const [path, text] of Object.entries(files)) {
    if (text === undefined) rmSync(project.path(path), { force: true });
    else if (!existsSync(project.path(path)) || project.read(path) !== text)
      project.write({ [path]: text });
  }
}

const tidy = (project) => rmSync(project.path("cell.txt"), { force: true });

/** Writes the project, with checks that expect what the code does now. */
async function writePassing(project, model) {
  project.env = { SHELF_LEVEL: String(model.numbers.level), SHELF_HOME: project.path("..") };
  write(project, render(model));
  const { stdout, exitCode } = await project.pytest("-s", "--assert=plain");
  expect(exitCode, stdout).toBe(0);
  const values = [...stdout.matchAll(/^@(\S+) (.*)$/gm)].map(([, key, value]) => [key, value]);
  const warnings = /(\d+) warnings? in/.exec(stdout)?.[1] ?? 0;
  tidy(project);
  write(project, render(model, { ...Object.fromEntries(values), warnings }));
}

async function judged(project, jobs) {
  const { exitCode, stderr } = await project.mutsieve("run", "--jobs", String(jobs));
  // A step back to slower ways would give right verdicts, and test nothing.
  expect([exitCode, stderr]).toEqual([0, expect.not.stringContaining("slower")]);
  return project.mutants();
}

const statusesOf = (mutants) => Object.fromEntries(mutants.map(({ id, status }) => [id, status]));

test.concurrent.each(seeds)("project %i, edited, gets plain pytest's verdicts", async (seed) => {
  const choose = chooser(seed);
  const [model, jobs] = [makeModel(choose), choose.chance(4) ? 2 : 1];
  const project = new Project({}, { python: python(seed % 3 ? "pytest" : "newer") });
  await writePassing(project, model);
  await judged(project, jobs);
  const kind = edit(model, choose);
  await writePassing(project, model);
  const warm = await judged(project, jobs);

  const wrong = [];
  for (const mutant of warm) {
    if ((await passesWith(project, mutant)) === isDetected(mutant.status))
      wrong.push(`${mutant.id} is ${mutant.status}`);
    tidy(project);
  }
  expect(wrong, `after the edit "${kind}", with the cell "${model.cell}"`).toEqual([]);
  if (!hasColdRun(seed)) return;
  rmSync(project.path(".mutsieve"), { recursive: true });
  expect(statusesOf(warm)).toEqual(statusesOf(await judged(project, 3 - jobs)));
});
