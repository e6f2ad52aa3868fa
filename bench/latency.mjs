// The questions that an agent or an editor asks all day.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { groupBy } from "../dist/model/collections.js";
import { withResults } from "../dist/results/results.js";
import { COMMAND } from "../scripts/commands.mjs";
import { callToEnd, withServer } from "./mcp.mjs";
import { forgetRuns, geometricMean, inSeconds, JOBS, mutsieve, printTable } from "./measure.mjs";
import { checkOut } from "./projects.mjs";
import { mutantSeconds, suiteSeconds } from "./test-times.mjs";

/** An agent takes longer than this to write a test. */
const PAUSE_MILLISECONDS = 2000;

/** Of the functions that tests run, by their numbers of mutants: those at a half and three quarters. */
async function chooseFunctions({ only }, root) {
  await mutsieve(root, "run", ...[only ?? []].flat(), "--sample", "1", "--jobs", JOBS);
  const chosen = await withResults({ project: root }, {}, ({ mutants, coverage, sources }) => {
    const tested = mutants.filter(
      (each) => coverage.reach(each, sources.get(each.file)).moment === "test",
    );
    const groups = [...groupBy(tested, (each) => `${each.file}::${each.function}`)];
    groups.sort(([, a], [, b]) => a.length - b.length);
    return [1 / 2, 3 / 4].map((share) => {
      const [target, [mutant]] = groups[Math.floor(share * groups.length)];
      return { target, file: mutant.file, ...sources.functionOf(mutant) };
    });
  });
  forgetRuns(root);
  return chosen;
}

/** Puts `pass` at the end of a function. */
function edit(root, { file, bodyLine, endLine }) {
  const lines = readFileSync(join(root, file), "utf8").split("\n");
  lines.splice(endLine, 0, `${/^\s*/.exec(lines[bodyLine - 1])[0]}pass`);
  writeFileSync(join(root, file), lines.join("\n"));
}

export async function latency(projects, folder) {
  const rows = [];
  for (const project of projects) {
    const root = await checkOut(project, folder);
    const functions = await chooseFunctions(project, root);
    const suite = await suiteSeconds(root);
    const run = () =>
      mutsieve(root, "run", ...functions.map((each) => each.target), "--jobs", JOBS);
    const cold = await run();
    edit(root, functions[0]);
    const ratios = [cold, await run()].map(({ seconds }) => seconds / suite.seconds);
    rows.push({ name: project.name, suite: inSeconds(suite.seconds), ratios });
  }
  const means = [0, 1].map((at) => geometricMean(rows.map(({ ratios }) => ratios[at])));
  printTable(
    ["Two functions", "The suite", "Cold, in suites", "After an edit to one"],
    [...rows, { name: "Geometric mean", suite: "", ratios: means }].map(
      ({ name, suite, ratios }) => [...[name, suite], ...ratios.map((ratio) => ratio.toFixed(1))],
    ),
  );
}

/** Over a warm server: a rerun after a new test that does not kill, and after one that does. */
async function timeReruns(client, { survivor: [name, change], tests, killer }, root) {
  await callToEnd(client, "run_mutmut");
  const { survivors } = (await mutsieve(root, "survivors", "--all")).result;
  const { id } = survivors.find((each) => each.id.match(name) && each.diff.includes(change));
  const times = [(await mutantSeconds(root, await suiteSeconds(root))).get(id)];
  const steps = { survived: killer.replace(/assert (.*) == .*/, "$1"), killed: killer };
  for (const [status, text] of Object.entries(steps)) {
    await delay(PAUSE_MILLISECONDS);
    writeFileSync(join(root, tests, "test_added.py"), text);
    const started = performance.now();
    const reply = await callToEnd(client, "rerun_mutmut_on_survivor", { mutation_id: id });
    times.push((performance.now() - started) / 1000);
    if (reply.structuredContent.mutants[0].status !== status)
      throw new Error(`${id} has not ${status}`);
  }
  return times;
}

export async function rerun(projects, folder) {
  const rows = [];
  for (const project of projects) {
    const root = await checkOut(project, folder);
    const times = await withServer(COMMAND, ["--project", root], (client) =>
      timeReruns(client, project, root),
    );
    rows.push([project.name, ...times.map(inSeconds)]);
  }
  printTable(["`rerun` over MCP", "Its tests", "It still survives", "It is killed"], rows);
}
