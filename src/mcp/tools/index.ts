import type { McpTool } from "../tool.js";
import { AUTHORING_TOOLS } from "./authoring.js";
import { CI_TOOLS } from "./ci.js";
import { FUZZING_TOOLS } from "./fuzzing.js";
import { MUTATION_TOOLS } from "./mutation.js";
import { SURVIVOR_TOOLS } from "./survivors.js";
import { TRIAL_TOOLS } from "./trials.js";
import { UPKEEP_TOOLS } from "./upkeep.js";
import { WITNESS_TOOLS } from "./witnesses.js";

/** Every tool but `job_status`, which belongs to a running server. */
export const TOOLS: McpTool[] = [
  ...MUTATION_TOOLS,
  ...SURVIVOR_TOOLS,
  ...WITNESS_TOOLS,
  ...TRIAL_TOOLS,
  ...CI_TOOLS,
  ...AUTHORING_TOOLS,
  ...FUZZING_TOOLS,
  ...UPKEEP_TOOLS,
];

const BEYOND_MUTATION = new Set([...AUTHORING_TOOLS, ...FUZZING_TOOLS]);

/** What `mcp --tools` can offer. Each tool that is listed costs the model tokens on every turn. */
export const TOOL_SETS = {
  all: TOOLS,
  mutation: TOOLS.filter((tool) => !BEYOND_MUTATION.has(tool)),
};
