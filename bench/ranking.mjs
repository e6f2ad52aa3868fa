import { JOBS, mutsieve, printTable } from "./measure.mjs";
import { labelledSurvivors } from "./mutants.mjs";
import { checkOut } from "./projects.mjs";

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

/** The order of `survivors` beside the labels that a model gave them. */
export async function ranking(projects, folder) {
  const rows = [];
  for (const project of projects) {
    const root = await checkOut(project, folder);
    await mutsieve(root, "run", "--jobs", JOBS);
    const labelled = await labelledSurvivors(project, root);
    const material = labelled.filter(({ label }) => label === "material");
    const byRules = await areaUnderCurve(root, labelled);
    await mutsieve(root, "explain", "--all", "--jobs", JOBS);
    const withWitnesses = await areaUnderCurve(root, labelled);
    rows.push([project.name, labelled.length, material.length, byRules, withWitnesses]);
  }
  printTable(["Project", "Survivors", "Material", "AUC, rules", "AUC, with witnesses"], rows);
}
