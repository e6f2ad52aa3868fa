import { JOBS, mutsieve, printTable } from "./measure.mjs";
import { isSurvivor, passesWith, readMutants } from "./mutants.mjs";
import { checkOut } from "./projects.mjs";

/** What `kill --all` removes of a seeded sample's survivors. Prints the tests, to be read. */
export async function unseenKills(projects, folder) {
  const rows = [];
  for (const project of projects) {
    const root = await checkOut(project, folder);
    await mutsieve(root, "run", "--jobs", JOBS, ...project.run);
    const survivors = (await readMutants(root)).filter(isSurvivor);
    const { result } = await mutsieve(root, "kill", "--all", "--jobs", JOBS);
    const settings = project.run.filter((word) => word.startsWith("--ds="));
    const paths = result.files.map(({ path }) => path);
    if (paths.length > 0 && !(await passesWith(root, undefined, [...paths, ...settings])))
      throw new Error(`The tests written for ${project.name} fail under plain pytest.`);
    for (const { path, text } of result.files) console.log(`# ${project.name}: ${path}\n${text}`);
    const written = result.files.flatMap(({ tests }) => tests).length;
    rows.push([project.name, survivors.length, result.killed.length, written]);
  }
  printTable(["Project", "Survivors", "Killed", "Tests written"], rows);
}
