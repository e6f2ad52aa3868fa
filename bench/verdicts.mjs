import { createHash } from "node:crypto";
import { JOBS, mutsieve, printTable } from "./measure.mjs";
import { detectedByPytest, isDetected, isSurvivor, readMutants, withoutTest } from "./mutants.mjs";
import { checkOut } from "./projects.mjs";

/** The most survivors that are checked in a project, and the most detected mutants. */
const SAMPLE = 40;

/** The same mutants each time, spread over the project by a hash of their names. */
function sample(mutants) {
  const hash = ({ id }) => createHash("sha256").update(id).digest().readUInt32BE();
  return mutants.toSorted((a, b) => hash(a) - hash(b)).slice(0, SAMPLE);
}

/** How many of the last run's verdicts were tried under plain pytest, and how many were wrong. */
export async function checkSample(project, root) {
  const mutants = await readMutants(root);
  const checked = [isSurvivor, isDetected].flatMap((is) => sample(mutants.filter(is)));
  const detected = await detectedByPytest(project, root, checked);
  const wrong = checked.filter((mutant) => detected.includes(mutant) !== isDetected(mutant));
  for (const { id, status } of wrong) console.error(`Plain pytest disagrees: ${id} is ${status}`);
  return [checked.length, wrong.length];
}

/** A sample of mutsieve's verdicts beside those of plain pytest. */
export async function verdicts(projects, folder) {
  const rows = [];
  for (const project of projects) {
    const root = await checkOut(project, folder);
    await mutsieve(root, "run", "--jobs", JOBS, "--", ...withoutTest(project.unsafeTest));
    rows.push([`${project.name} ${project.version}`, ...(await checkSample(project, root))]);
  }
  printTable(["Project", "Checked", "Wrong"], rows);
}
