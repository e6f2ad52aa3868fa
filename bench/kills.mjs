import { JOBS, mutsieve, printTable } from "./measure.mjs";
import { detectedByPytest, judgeLabelled } from "./mutants.mjs";

/** How many model-labelled survivors fail plain pytest after `kill --all`. */
export async function kills(projects, folder) {
  const rows = [];
  for (const project of projects) {
    const { root, survivors } = await judgeLabelled(project, folder);
    const { result } = await mutsieve(root, "kill", "--all", "--jobs", JOBS);
    const row = [project.name, result.files.flatMap(({ tests }) => tests).length];
    for (const wanted of ["material", "equivalent"]) {
      const tried = survivors.filter(({ label }) => label === wanted);
      row.push(`${(await detectedByPytest(project, root, tried)).length} of ${tried.length}`);
    }
    rows.push(row);
  }
  printTable(["Project", "Tests written", "Material killed", "Equivalent killed"], rows);
}
