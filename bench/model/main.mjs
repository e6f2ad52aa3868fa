// `npm run bench:model [-- [--mcp] [--threads N] [--keep FOLDER] TASK...]` tries a real model.
// It uses the model that the environment names, or else starts llama-server.
import { cpSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { makeEnvironment, REPOSITORY, scratchFolder } from "../../scripts/commands.mjs";
import { printTable } from "../measure.mjs";
import { byCommand, byMcp } from "./faces.mjs";
import { startServer } from "./server.mjs";
import { TASKS } from "./tasks.mjs";

const { values: flags, positionals } = parseArgs({
  options: { mcp: { type: "boolean" }, threads: { type: "string" }, keep: { type: "string" } },
  allowPositionals: true,
});
const unknown = positionals.find((name) => !Object.hasOwn(TASKS, name));
if (unknown) throw new Error(`"${unknown}" is none of ${Object.keys(TASKS).join(", ")}.`);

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

async function attempt(name) {
  const task = TASKS[name];
  const place = { python, root: newProject(name) };
  await task.prepare?.(place);
  const result = await (flags.mcp
    ? byMcp(place.root, task.mcp)
    : byCommand(place.root, task.command));
  writeFileSync(`${place.root}.json`, JSON.stringify(result, undefined, 2));
  const { model, requests, inputTokens, outputTokens } = result.usage;
  const failure = (result.modelFailure ?? result.modelProblem)?.split("\n")[0];
  const outcome = [await task.measure(result, place), failure].filter(Boolean).join("; ");
  return [outcome, requests, inputTokens, outputTokens, model];
}

const hasModel = process.env.MUTSIEVE_MODEL_URL || process.env.GEMINI_API_KEY;
const server = hasModel ? undefined : await startServer(scratch, flags.threads);
Object.assign(process.env, server?.env);
try {
  const rows = [];
  for (const name of positionals.length > 0 ? positionals : Object.keys(TASKS)) {
    const row = await attempt(name).catch((error) => {
      process.exitCode = 1;
      return [`failed: ${error.message.replace(/\s+/g, " ")}`];
    });
    rows.push([name, flags.mcp ? "MCP" : "command", ...row]);
    console.error(rows.at(-1).join(" | "));
  }
  printTable(["Task", "Through", "Outcome", "Requests", "Tokens in", "Tokens out", "Model"], rows);
} finally {
  server?.stop();
}
