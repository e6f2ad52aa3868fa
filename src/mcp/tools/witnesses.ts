import type { Tool } from "../tool.js";

export const WITNESS_TOOLS: Tool[] = [];
