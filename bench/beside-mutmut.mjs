import { appendFileSync, cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "smol-toml";
import { inSeconds, JOBS, mutsieve, printTable, timed } from "./measure.mjs";

/** mutmut at its best: told where the source is, given every root file, with coverage off. */
function prepareForMutmut({ source, unsafeTest }, root) {
  const folder = `${root}-mutmut`;
  cpSync(root, folder, { recursive: true, filter: (path) => !/\/\.(venv|mutsieve)$/.test(path) });
  const files = readdirSync(folder, { withFileTypes: true }).filter((entry) => entry.isFile());
  const mutmut = {
    source_paths: [source],
    also_copy: files.map(({ name }) => name),
    pytest_add_cli_args: ["-o", "addopts=", ...(unsafeTest ? ["--deselect", unsafeTest] : [])],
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
  const bare = (...names) =>
    timed([join(root, ".venv/bin/mutmut"), "run", "--max-children", JOBS, ...names], {
      cwd: folder,
    });
  const ours = {
    cold: await mutsieve(root, "run", "--jobs", JOBS),
    warm: await mutsieve(root, "run", "--jobs", JOBS),
  };
  const theirs = { cold: await bare(), warm: await bare() };

  const [name, change] = project.survivor;
  const { survivors } = (await mutsieve(root, "survivors", "--all")).result;
  const { id } = survivors.find((each) => each.id.match(name) && each.diff.includes(change));
  for (const place of [root, folder])
    writeFileSync(join(place, project.tests, "test_added.py"), project.killer);
  ours.rerun = await mutsieve(root, "rerun", id);
  theirs.rerun = await bare(id);
  if (ours.rerun.result.mutants[0].status !== "killed")
    throw new Error(`the added test did not kill ${id}`);
  return {
    name: project.name,
    ours,
    theirs,
    count: ours.cold.result.counts.total,
    theirCount: countMutants(folder),
  };
}

export async function besideMutmut(checkouts) {
  const measured = [];
  for (const [project, root] of checkouts) measured.push(await measure(project, root));
  const ratio = ({ ours, theirs, count, theirCount }, kind) =>
    (theirs[kind].seconds / ours[kind].seconds) * (kind === "cold" ? count / theirCount : 1);
  const kinds = ["cold", "warm", "rerun"];
  const cell = (each, kind) =>
    `${inSeconds(each.ours[kind].seconds)} / ${inSeconds(each.theirs[kind].seconds)} (${ratio(each, kind).toFixed(1)}x)`;
  const mean = (kind) =>
    measured.reduce((product, each) => product * ratio(each, kind), 1) ** (1 / measured.length);
  printTable(
    ["mutsieve / mutmut", "Mutants", "Cold run", "Nothing changed", "Rerun after a new test"],
    [
      ...measured.map((each) => [
        each.name,
        `${each.count} / ${each.theirCount}`,
        ...kinds.map((kind) => cell(each, kind)),
      ]),
      ["Geometric mean", "", ...kinds.map((kind) => `${mean(kind).toFixed(1)}x`)],
    ],
  );
}
