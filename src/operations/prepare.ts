import { z } from "zod";
import { operation, projectInput } from "../model/operation.js";
import { findInterpreter } from "../project/interpreter.js";
import { findRoot } from "../project/root.js";
import { readSettings } from "../project/settings.js";
import { cacheRoot } from "../system/cache.js";
import { prepareTool, TOOL_NAMES } from "../workspace/tools.js";

export const prepareInput = projectInput;
export type PrepareInput = z.input<typeof prepareInput>;

export const prepareResult = z.object({
  python: z.string().describe("The version of Python that the tools are for."),
  cache: z.string().describe("The cache folder. The tools are in its folder `tools`."),
  tools: z.array(
    z.object({
      name: z.string(),
      version: z.string(),
      source: z.enum(["environment", "cache", "installed"]),
    }),
  ),
});
export type PrepareResult = z.infer<typeof prepareResult>;

/** Installs every tool that the environment lacks, so that no later command needs the network. */
export const prepare = operation(prepareInput, async (input, context): Promise<PrepareResult> => {
  const isChosen = input.python !== undefined || input.venv !== undefined;
  // An image may be prepared before it holds any project.
  const root = isChosen && input.project === undefined ? process.cwd() : findRoot(input.project);
  const interpreter = await findInterpreter(root, isChosen ? input : readSettings(root), context);
  const tools: PrepareResult["tools"] = [];
  for (const name of TOOL_NAMES) {
    const { version, source } = await prepareTool(interpreter, name, context);
    tools.push({ name, version, source });
  }
  return { python: interpreter.version, cache: cacheRoot(), tools };
});
