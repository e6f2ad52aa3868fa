import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { JOBS, mutsieve, printTable } from "./measure.mjs";
import { judgeLabelled, labelledSurvivors, readLabels } from "./mutants.mjs";
import { APPLICATIONS, unpackWheel } from "./projects.mjs";

/** The share of pairs of a material survivor and another in which the material one is listed first. */
async function areaUnderCurve(root, labelled) {
  const listed = (await mutsieve(root, "survivors", "--all")).result.survivors.map(({ id }) => id);
  const placesOf = (isMaterial) =>
    labelled
      .filter(({ label }) => (label === "material") === isMaterial)
      .map(({ id }) => listed.indexOf(id));
  const [material, others] = [placesOf(true), placesOf(false)];
  if ([...material, ...others].includes(-1)) throw new Error("A survivor is not in the list.");
  const inOrder = material.flatMap((place) => others.filter((other) => place < other));
  return (inOrder.length / (material.length * others.length)).toFixed(2);
}

function counts(labelled) {
  return [labelled.length, labelled.filter(({ label }) => label === "material").length];
}

/** The order of `survivors` beside the labels that a model gave them. */
export async function ranking(projects, folder) {
  const rows = [];
  for (const project of projects) {
    const { root, survivors: labelled } = await judgeLabelled(project, folder);
    const byRules = await areaUnderCurve(root, labelled);
    await mutsieve(root, "explain", "--all", "--jobs", JOBS);
    const withWitnesses = await areaUnderCurve(root, labelled);
    rows.push([project.name, ...counts(labelled), byRules, withWitnesses]);
  }
  printTable(["Project", "Survivors", "Material", "AUC, rules", "AUC, with witnesses"], rows);
}

/** The same for a sample of each application's mutants. An empty test lets them all survive. */
export async function applicationRanking(folder) {
  const rows = [];
  for (const project of APPLICATIONS) {
    const root = await unpackWheel(project, folder);
    writeFileSync(join(root, "pyproject.toml"), "");
    writeFileSync(join(root, "test_nothing.py"), "def test_nothing():\n    pass\n");
    const files = new Set(readLabels(project).map(({ file }) => file));
    await mutsieve(root, "run", "--jobs", JOBS, ...files, "--", "test_nothing.py");
    const labelled = await labelledSurvivors(project, root);
    rows.push([project.name, ...counts(labelled), await areaUnderCurve(root, labelled)]);
  }
  printTable(["Project", "Mutants", "Material", "AUC, rules"], rows);
}
