// `npm run bench [-- PART...]` prints the tables of docs/benchmarks.md.
import { join } from "node:path";
import { scratchFolder } from "../scripts/commands.mjs";
import { besideMutmut } from "./beside-mutmut.mjs";
import { peers } from "./peers.mjs";
import { checkOut, PROJECTS } from "./projects.mjs";
import { pullRequest } from "./pull-request.mjs";
import { scale } from "./scale.mjs";

const folder = scratchFolder("bench-");
process.env.MUTSIEVE_CACHE_DIR = join(folder, "cache");

let checkedOut;
function checkouts() {
  checkedOut ??= Promise.all(
    PROJECTS.map(async (project) => [project, await checkOut(project, folder)]),
  );
  return checkedOut;
}

const PARTS = {
  mutmut: async () => besideMutmut(await checkouts()),
  scale: () => scale(folder),
  "pull-request": () => pullRequest(folder),
  peers: async () => peers(await checkouts()),
};

const asked = process.argv.slice(2);
const unknown = asked.find((name) => !(name in PARTS));
if (unknown)
  throw new Error(`There is no part "${unknown}". The parts are ${Object.keys(PARTS).join(", ")}.`);
for (const [name, measure] of Object.entries(PARTS)) {
  if (asked.length === 0 || asked.includes(name)) await measure();
}
