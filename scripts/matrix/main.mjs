// `npm run matrix [-- NAME...]` installs mutsieve as a stranger would, and runs it outside the
// checkout. A name selects the cases that start with it, and `--list` prints them. Git URLs see only
// what is committed. Other Pythons and Nodes come from micromamba, and `other-user` needs root.
import { ENVIRONMENT_CASES } from "./environments.mjs";
import { HOOK_CASES } from "./hooks.mjs";
import { INIT_CASES } from "./init.mjs";
import { NPM_CASES } from "./npm.mjs";
import { WHEEL_CASES } from "./wheel.mjs";

const CASES = { ...WHEEL_CASES, ...HOOK_CASES, ...INIT_CASES, ...NPM_CASES, ...ENVIRONMENT_CASES };
const names = Object.keys(CASES);
const asked = process.argv.slice(2);
const startingWith = (start) => names.filter((name) => name.startsWith(start));

const unknown = asked.find((start) => startingWith(start).length === 0);
if (unknown !== undefined) {
  if (unknown !== "--list") console.error(`No case starts with ${unknown}. The cases are:`);
  console.log(names.join("\n"));
  process.exit(unknown === "--list" ? 0 : 2);
}

for (const name of asked.length > 0 ? new Set(asked.flatMap(startingWith)) : names) {
  try {
    console.log(`ok      ${name} ${(await CASES[name]()) ?? ""}`);
  } catch (error) {
    console.log(`FAILED  ${name}: ${error.message}`);
    process.exitCode = 1;
  }
}
