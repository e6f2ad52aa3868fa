import { appendFileSync, cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "smol-toml";
import { geometricMean, inSeconds, JOBS, mutsieve, printTable, timed } from "./measure.mjs";
import { checkOut } from "./projects.mjs";
import { testSeconds } from "./test-times.mjs";

/** mutmut at its best: told where the source is, given the rest of the project, with coverage off. */
function prepareForMutmut({ source, only, unsafeTest, unrepeatableTests = [] }, root) {
  const folder = `${root}-mutmut`;
  cpSync(root, folder, { recursive: true, filter: (path) => !/\/\.(venv|mutsieve)$/.test(path) });
  const leftOut = [unsafeTest, ...unrepeatableTests].filter(Boolean);
  const mutmut = {
    source_paths: [source],
    ...(only && { only_mutate: [only] }),
    also_copy: readdirSync(folder).filter((name) => name !== source),
    pytest_add_cli_args: ["-o", "addopts=", ...leftOut.flatMap((test) => ["--deselect", test])],
  };
  appendFileSync(join(folder, "pyproject.toml"), `\n${stringify({ tool: { mutmut } })}`);
  return folder;
}

function countMutants(folder) {
  const metas = readdirSync(join(folder, "mutants"), { recursive: true }).filter((name) =>
    name.endsWith(".meta"),
  );
  return metas.flatMap((name) =>
    Object.keys(JSON.parse(readFileSync(join(folder, "mutants", name))).exit_code_by_key),
  ).length;
}

async function measure(project, root) {
  const folder = prepareForMutmut(project, root);
  const bare = () =>
    timed([join(root, ".venv/bin/mutmut"), "run", "--max-children", JOBS], { cwd: folder });
  const run = () => mutsieve(root, "run", ...[project.only ?? []].flat(), "--jobs", JOBS);
  const [cold, unchanged] = [await run(), await run()];
  const [theirCold, theirUnchanged] = [await bare(), await bare()];
  const counts = [cold.result.counts.total, countMutants(folder)];
  return {
    ...{ project, counts, limit: await testSeconds(root) },
    cold: beside(cold, theirCold, counts[0] / counts[1]),
    unchanged: beside(unchanged, theirUnchanged),
  };
}

function beside(ours, theirs, factor = 1) {
  const ratio = (factor * theirs.seconds) / ours.seconds;
  const text = `${inSeconds(ours.seconds)} / ${inSeconds(theirs.seconds)} (${ratio.toFixed(1)}x)`;
  return { seconds: ours.seconds, ratio, text };
}

export async function besideMutmut(projects, folder) {
  const measured = [];
  for (const project of projects)
    measured.push(await measure(project, await checkOut(project, folder)));
  const means = (name, rows) => {
    const mean = (kind) => `${geometricMean(rows.map((row) => row[kind].ratio)).toFixed(1)}x`;
    return rows.length > 0 ? [[name, "", mean("cold"), mean("unchanged"), ""]] : [];
  };
  const heldOut = measured.filter(({ project }) => project.heldOut);
  printTable(
    ["mutsieve / mutmut", "Mutants", "Cold run", "Nothing changed", "The tests that had to run"],
    [
      ...measured.map(({ project, counts, cold, unchanged, limit }) => [
        ...[project.name, counts.join(" / "), cold.text, unchanged.text],
        `${inSeconds(limit)} (${Math.round((100 * limit) / cold.seconds)}%)`,
      ]),
      ...means("Geometric mean", measured),
      ...means("Held out", heldOut),
    ],
  );
}
