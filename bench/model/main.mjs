// `npm run bench:model [-- [--through command|mcp] [--threads N] [--keep FOLDER] TASK...]` tries a
// real model. It uses the model that the environment names, or else starts llama-server.
import { cpSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { makeEnvironment, REPOSITORY, scratchFolder } from "../../scripts/commands.mjs";
import { printTable } from "../measure.mjs";
import { byCommand, byMcp } from "./faces.mjs";
import { startServer } from "./server.mjs";
import { TASKS } from "./tasks.mjs";

const FACES = { command: byCommand, mcp: byMcp };

const { values: flags, positionals } = parseArgs({
  options: {
    through: { type: "string", multiple: true, default: Object.keys(FACES) },
    threads: { type: "string" },
    keep: { type: "string" },
  },
  allowPositionals: true,
});
function requireKnown(names, known) {
  const unknown = names.find((name) => !Object.hasOwn(known, name));
  if (unknown) throw new Error(`"${unknown}" is none of ${Object.keys(known).join(", ")}.`);
}
requireKnown(positionals, TASKS);
requireKnown(flags.through, FACES);

const scratch = scratchFolder("bench-model-");
const python = await makeEnvironment(join(scratch, "venv"), ["pytest"]);
process.env.VIRTUAL_ENV = join(scratch, "venv");

function newProject(name) {
  const root = join(flags.keep ?? scratch, name);
  mkdirSync(join(root, ".."), { recursive: true });
  mkdirSync(root);
  cpSync(join(REPOSITORY, "fixtures/demo"), root, { recursive: true });
  for (const file of ["arithmetic.py", "validation.py"])
    cpSync(join(REPOSITORY, "fixtures/modules", file), join(root, "src/parcels", file));
  return root;
}

async function attempt(name, face) {
  const task = TASKS[name];
  const place = { python, root: newProject(`${name}-${face}`) };
  await task.prepare?.(place);
  const result = await FACES[face](place.root, task[face]);
  writeFileSync(`${place.root}.json`, JSON.stringify(result, undefined, 2));
  const { model, requests, inputTokens, outputTokens } = result.usage;
  const failure = (result.modelFailure ?? result.modelProblem)?.split("\n")[0];
  const outcome = [await task.measure(result, place), failure].filter(Boolean).join("; ");
  return [outcome, requests, inputTokens, outputTokens, model];
}

process.env.MUTSIEVE_MODEL_TEMPERATURE ??= "0.2";
const hasModel = process.env.MUTSIEVE_MODEL_URL || process.env.GEMINI_API_KEY;
const server = hasModel ? undefined : await startServer(scratch, flags.threads);
Object.assign(process.env, server?.env);
try {
  const rows = [];
  for (const name of positionals.length > 0 ? positionals : Object.keys(TASKS)) {
    for (const face of flags.through) {
      const row = await attempt(name, face).catch((error) => {
        process.exitCode = 1;
        return [`failed: ${error.message.replace(/\s+/g, " ")}`];
      });
      rows.push([name, face, ...row]);
      console.error(rows.at(-1).join(" | "));
    }
  }
  printTable(["Task", "Through", "Outcome", "Requests", "Tokens in", "Tokens out", "Model"], rows);
} finally {
  server?.stop();
}
