// `npm run bench [-- PART... PROJECT...]` prints the tables of docs/benchmarks.md.
import { join } from "node:path";
import { scratchFolder } from "../scripts/commands.mjs";
import { besideMutmut } from "./beside-mutmut.mjs";
import { bugs, PROJECTS_WITH_BUGS } from "./bugs.mjs";
import { install } from "./install.mjs";
import { kills } from "./kills.mjs";
import { latency, rerun } from "./latency.mjs";
import { furtherVerdicts, generation, mutantCounts } from "./operators.mjs";
import { peers } from "./peers.mjs";
import { LARGER_PROJECTS, PROJECTS, TIMED_PROJECTS, UNSEEN_PROJECTS } from "./projects.mjs";
import { pullRequest } from "./pull-request.mjs";
import { applicationRanking, ranking } from "./ranking.mjs";
import { manyTests, scale, whole } from "./scale.mjs";
import { tokens } from "./tokens.mjs";
import { unseenKills } from "./unseen-kills.mjs";
import { verdicts } from "./verdicts.mjs";

const folder = scratchFolder("bench-");
process.env.MUTSIEVE_CACHE_DIR = join(folder, "cache");
// The figures are those with no model.
for (const name of Object.keys(process.env))
  if (/^(GEMINI_API_KEY|MUTSIEVE_MODEL)/.test(name)) delete process.env[name];

const words = process.argv.slice(2);
const projectNames = [
  ...TIMED_PROJECTS,
  ...LARGER_PROJECTS,
  ...PROJECTS_WITH_BUGS,
  ...UNSEEN_PROJECTS,
].map(({ name }) => name);

/** Those of `items` that the command line names, or all if it names none of `names`. */
function chosen(items, names) {
  const namesSome = words.some((word) => names.includes(word));
  return items.filter(({ name }) => !namesSome || words.includes(name));
}

const projects = chosen(PROJECTS, projectNames);
const timedProjects = chosen(TIMED_PROJECTS, projectNames);

const PARTS = Object.entries({
  mutmut: () => besideMutmut(timedProjects, join(folder, "mutmut")),
  latency: () => latency(timedProjects, join(folder, "latency")),
  rerun: () => rerun(projects, join(folder, "rerun")),
  whole: () => whole(chosen(LARGER_PROJECTS, projectNames), join(folder, "whole")),
  scale: () => scale(folder),
  "many-tests": () => manyTests(folder),
  "pull-request": () => pullRequest(folder),
  peers: () => peers(join(folder, "peers")),
  verdicts: () =>
    verdicts([...projects, ...chosen(LARGER_PROJECTS, projectNames)], join(folder, "verdicts")),
  bugs: () => bugs(chosen(PROJECTS_WITH_BUGS, projectNames), join(folder, "bugs")),
  "mutant-counts": () => mutantCounts(PROJECTS_WITH_BUGS, join(folder, "mutant-counts")),
  "further-verdicts": () => furtherVerdicts(projects, join(folder, "further-verdicts")),
  generation: () => generation(join(folder, "generation")),
  kills: () => kills(projects, join(folder, "kills")),
  "kills-unseen": () =>
    unseenKills(chosen(UNSEEN_PROJECTS, projectNames), join(folder, "kills-unseen")),
  ranking: () => ranking(projects, join(folder, "ranking")),
  "ranking-apps": () => applicationRanking(join(folder, "ranking-apps")),
  install: () => install(join(folder, "install")),
  tokens: () => tokens(join(folder, "tokens")),
}).map(([name, measure]) => ({ name, measure }));

const partNames = PARTS.map(({ name }) => name);
const unknown = words.find((word) => ![...partNames, ...projectNames].includes(word));
if (unknown) {
  throw new Error(
    `"${unknown}" is neither a part (${partNames.join(", ")}) nor a project (${projectNames.join(", ")}).`,
  );
}
for (const { measure } of chosen(PARTS, partNames)) await measure();
