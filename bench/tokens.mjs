import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { COMMAND } from "../scripts/commands.mjs";
import { callToEnd, withServer } from "./mcp.mjs";
import { printTable } from "./measure.mjs";
import { checkOut, SERVICE } from "./projects.mjs";

const SURVIVOR = "to_cents__mutmut_2";
const KILLER = `from decimal import Decimal

from orders.pricing import to_cents


def test_cents():
    assert to_cents(Decimal("1.50")) == 150
`;

/** What a client passes on to its model. */
async function toolList(client) {
  const { tools } = await client.listTools();
  const shown = tools.map(({ name, description, inputSchema }) => ({
    name,
    description,
    inputSchema,
  }));
  return `${countTokens(JSON.stringify(shown))} (${tools.length} tools)`;
}

/** Waits for a job are left out, as their number depends on the machine. */
async function loop(client, root) {
  const rows = [];
  const call = async (name, args = {}) => {
    const result = await callToEnd(client, name, args);
    const [{ text }] = result.content;
    rows.push([name, countTokens(text), countTokens(JSON.stringify(result.structuredContent))]);
    return result.structuredContent;
  };
  await call("run_mutmut");
  await call("prioritize_survivors");
  await call("show_mutant", { mutation_id: SURVIVOR });
  writeFileSync(join(root, "tests/test_cents.py"), KILLER);
  await call("run_tests", { selection: "tests/test_cents.py" });
  const { mutants } = await call("rerun_mutmut_on_survivor", { mutation_id: SURVIVOR });
  if (mutants[0].status !== "killed") throw new Error(`${SURVIVOR} was not killed.`);
  const sum = (column) => rows.reduce((total, row) => total + row[column], 0);
  return [...rows, ["The loop", sum(1), sum(2)]];
}

/** The tokens of the tool list and of one loop. BENCH_COMMAND names another build's command. */
export async function tokens(folder) {
  const command = process.env.BENCH_COMMAND ?? COMMAND;
  const root = await checkOut(SERVICE, folder);
  const lists = [["all", await withServer(command, [], toolList)]];
  if (command === COMMAND)
    lists.push(["mutation", await withServer(command, ["--tools", "mutation"], toolList)]);
  printTable(["Tools", "Tokens"], lists);
  const rows = await withServer(command, ["--project", root], (client) => loop(client, root));
  printTable(["Call", "Text", "Structured"], rows);
}
