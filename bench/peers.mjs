import { readFileSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { stringify } from "smol-toml";
import { install, run } from "../scripts/commands.mjs";
import { JOBS, printTable, timed } from "./measure.mjs";

/** Neither tool needs to finish for its pace to show. */
const SECONDS = Number(process.env.BENCH_PEER_SECONDS ?? 30);

async function cosmicRay({ source }, options) {
  const settings = {
    "module-path": source,
    timeout: 10,
    "excluded-modules": [],
    "test-command": "python -m pytest -xq",
    distributor: { name: "local" },
  };
  writeFileSync(join(options.cwd, "cosmic.toml"), stringify({ "cosmic-ray": settings }));
  await run(["cosmic-ray", "init", "cosmic.toml", "cosmic.sqlite"], options);
  const { seconds } = await timed(["cosmic-ray", "exec", "cosmic.toml", "cosmic.sqlite"], {
    ...options,
    timeout: SECONDS * 1000,
    killSignal: "SIGINT",
    reject: false,
  });
  const { stdout } = await run(["cr-report", "cosmic.sqlite"], options);
  // Its local distributor uses one core, so it is credited with perfect scaling.
  return seconds / Number(/complete: (\d+)/.exec(stdout)[1]) / Number(JOBS);
}

async function fermut({ source, tests }, options) {
  await run(["fermut", "coverage", "--source", source, "--tests", tests], options);
  const flags = [
    "--tests",
    tests,
    "--jobs",
    JOBS,
    "--coverage",
    ".coverage",
    "--no-ty-filter",
    "--max-time",
    String(SECONDS),
    "--json",
    "fermut.json",
  ];
  const { seconds } = await timed(["fermut", "run", source, ...flags], {
    ...options,
    reject: false,
  });
  const judged = readFileSync(join(options.cwd, "fermut.json"), "utf8").match(
    /"status": ?"(killed|survived|timed_?out)"/g,
  );
  return seconds / judged.length;
}

/** They change the checkout, so they go last, and cosmic-ray, which is stopped mid-mutant, last of all. */
export async function peers(checkouts) {
  const rows = [];
  for (const [project, root] of checkouts) {
    const env = {
      PATH: [join(root, ".venv/bin"), process.env.PATH].join(delimiter),
      PYTEST_ADDOPTS: project.unsafeTest ? `--deselect ${project.unsafeTest}` : "",
    };
    const pace = async (packages, measure) => {
      try {
        await install(join(root, ".venv"), packages);
        return `${(1000 * (await measure(project, { cwd: root, env }))).toFixed(0)} ms`;
      } catch (error) {
        console.error(error.message);
        return "did not run";
      }
    };
    rows.push([
      project.name,
      await pace(["fermut", "pytest-cov"], fermut),
      await pace(["cosmic-ray"], cosmicRay),
    ]);
  }
  printTable(["For each mutant", "fermut", "cosmic-ray"], rows);
}
