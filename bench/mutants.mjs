// Mutants as the JSON report gives them, and what plain pytest makes of each.
import { createHash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { COMMAND, run } from "../scripts/commands.mjs";
import { JOBS, mutsieve } from "./measure.mjs";
import { checkOut } from "./projects.mjs";

/** A mutant that makes the suite take longer than this counts as detected. */
const PYTEST_MILLISECONDS = 60_000;

export const isSurvivor = ({ status }) => ["Survived", "NoCoverage"].includes(status);
export const isDetected = ({ status }) => ["Killed", "Timeout"].includes(status);

function mutatedText(source, { location, replacement = "" }) {
  const lines = source.split(/(?<=\n)/);
  const offset = ({ line, column }) => lines.slice(0, line - 1).join("").length + column - 1;
  return source.slice(0, offset(location.start)) + replacement + source.slice(offset(location.end));
}

/** Every mutant of the last run, with the whole text of its file in `mutated`. */
export async function readMutants(root) {
  const command = [process.execPath, COMMAND, "report", "--project", root, "--format", "json"];
  const { files } = JSON.parse((await run(command)).stdout);
  return Object.entries(files).flatMap(([file, { source, mutants }]) =>
    mutants.map((mutant) => ({ ...mutant, file, mutated: mutatedText(source, mutant) })),
  );
}

export function readLabels({ name }) {
  const table = readFileSync(new URL(`labels/${name}.tsv`, import.meta.url), "utf8");
  const rows = table.trim().split("\n").slice(1);
  return rows.map((row) => row.split("\t")).map(([key, file, , label]) => ({ key, file, label }));
}

/**
 * The survivors that have a label in bench/labels: material, cosmetic or equivalent. A model made
 * the labels. Their key is a hash of the mutated file, less white space and commas, so that it
 * depends neither on the mutant's name nor on how its patch is cut.
 */
export async function labelledSurvivors(project, root) {
  const labels = new Map(readLabels(project).map(({ key, label }) => [key, label]));
  return (await readMutants(root)).filter(isSurvivor).flatMap((mutant) => {
    const hash = createHash("sha256").update(mutant.mutated.replace(/[\s,]/g, ""));
    const label = labels.get(hash.digest("hex").slice(0, 12));
    return label ? { ...mutant, label } : [];
  });
}

/** Checks a project out and runs mutsieve on it. */
export async function judgeLabelled(project, folder) {
  const root = await checkOut(project, folder);
  await mutsieve(root, "run", "--jobs", JOBS);
  return { root, survivors: await labelledSurvivors(project, root) };
}

async function pytestPasses(root, args) {
  const python = [join(root, ".venv/bin/python"), "-B", "-m", "pytest"];
  const flags = ["-xq", "--tb=no", "-p", "no:cacheprovider"];
  const { failed } = await run([...python, ...flags, ...args], {
    cwd: root,
    // Bytecode of the original could pass for that of a mutant of the same size.
    env: { PYTHONDONTWRITEBYTECODE: "1" },
    timeout: PYTEST_MILLISECONDS,
    killSignal: "SIGKILL",
    reject: false,
  });
  return !failed;
}

/** Whether plain pytest passes with these arguments, in a new process, with the mutant if one is given. */
export async function passesWith(root, mutant, args) {
  if (!mutant) return pytestPasses(root, args);
  const path = join(root, mutant.file);
  const original = readFileSync(path);
  writeFileSync(path, mutant.mutated);
  return pytestPasses(root, args).finally(() => writeFileSync(path, original));
}

/** pytest's arguments to leave a test out, if one is given. */
export const withoutTest = (id) => (id ? ["--deselect", id] : []);

/** The mutants on which plain pytest fails, each tried in a new process on the patched source. */
export async function detectedByPytest(project, root, mutants) {
  const args = withoutTest(project.unsafeTest);
  const requireGreen = async () => {
    if (!(await passesWith(root, undefined, args)))
      throw new Error(`The tests of ${project.name} fail with no mutant.`);
  };
  await requireGreen();
  const detected = [];
  for (const mutant of mutants) if (!(await passesWith(root, mutant, args))) detected.push(mutant);
  // A mutant may have left something behind that failed the runs after its own.
  await requireGreen();
  return detected;
}
