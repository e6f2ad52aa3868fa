// Would a survivor have led to the test that a fixed bug lacked? bugs.json lists the bugs.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { run } from "../scripts/commands.mjs";
import { JOBS, mutsieve, printTable } from "./measure.mjs";
import { isSurvivor, passesWith, readMutants, withoutTest } from "./mutants.mjs";
import { checkOut, PROJECTS } from "./projects.mjs";

export const PROJECTS_WITH_BUGS = JSON.parse(readFileSync(new URL("bugs.json", import.meta.url)));

/** Commits the files with each fix's lines blank, so that `--since HEAD` takes just those. */
async function commitWithoutFixes(root, bugs) {
  const originals = new Map(bugs.map(({ file }) => [file, readFileSync(join(root, file))]));
  for (const { file, lines } of bugs) {
    const text = readFileSync(join(root, file), "utf8").split("\n");
    writeFileSync(join(root, file), text.fill("#", lines[0] - 1, lines[1]).join("\n"));
  }
  const git = ["git", "-c", "user.name=bench", "-c", "user.email=bench@example.com"];
  for (const words of [["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Start"]])
    await run([...git, ...words], { cwd: root });
  for (const [file, bytes] of originals) writeFileSync(join(root, file), bytes);
}

async function killsAny(root, tests, mutants) {
  for (const mutant of mutants) if (!(await passesWith(root, mutant, tests))) return true;
  return false;
}

/** For mutmut's set and for all: whether the bug's own tests kill a survivor on its lines. */
async function isFound(root, { file, lines: [first, last], tests }, survivors) {
  if (!(await passesWith(root, undefined, tests))) throw new Error(`${tests[0]} fails as it is.`);
  const near = survivors.filter(
    ({ file: own, location: { start } }) =>
      own === file && first <= start.line && start.line <= last,
  );
  const of = (isMutmut) =>
    near.filter(({ mutatorName }) => (mutatorName === "mutmut") === isMutmut);
  const byMutmut = await killsAny(root, tests, of(true));
  return [byMutmut, byMutmut || (await killsAny(root, tests, of(false)))];
}

export async function bugs(projects, folder) {
  const rows = [];
  for (const project of projects) {
    const root = await checkOut(project, folder);
    await commitWithoutFixes(root, project.bugs);
    const unsafe = PROJECTS.find(({ name }) => name === project.name)?.unsafeTest;
    const leftOut = [unsafe, ...project.bugs.flatMap(({ tests }) => tests)].flatMap(withoutTest);
    const flags = ["--since", "HEAD", "--operators", "all", "--jobs", JOBS];
    await mutsieve(root, "run", ...flags, "--", ...leftOut);
    const survivors = (await readMutants(root)).filter(isSurvivor);
    const found = [];
    for (const bug of project.bugs) {
      found.push(await isFound(root, bug, survivors));
      if (!found.at(-1)[1]) console.error(`No survivor leads to: ${project.name}: ${bug.what}`);
    }
    const counts = [0, 1].map((set) => found.filter((each) => each[set]).length);
    rows.push([`${project.name} ${project.version}`, found.length, ...counts]);
  }
  const totals = [1, 2, 3].map((column) => rows.reduce((sum, row) => sum + row[column], 0));
  printTable(
    ["Project", "Bugs", "`mutmut` leads to", "`all` leads to"],
    [...rows, ["All", ...totals]],
  );
}
